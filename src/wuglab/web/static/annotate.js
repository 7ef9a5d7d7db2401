// Keys, and answers without a page load. The pages also work without this script.
const TIMEOUT_MS = 30000;
// Nobody reads a pair this quickly, so an earlier press is the echo of the last one. style.css dims as long.
const READING_MS = 400;
const SECOND_DIGIT_MS = 1200;
let busy = false;
let shown = { at: -Infinity, by: "" };
let typed = "";
let retry, digitTimer;

const scrollers = () => document.querySelectorAll("#desk .passage, #desk .scrolls");
const draftBox = () => document.querySelector("#desk [data-draft]");

function keyOf(event) {
  const key = event.key.toLowerCase();
  if (key === "backspace") return "u";
  if (/^([a-z0-9]|enter|escape)$/.test(key)) return key;
  // On French, Arabic, Russian and other layouts, go by the place of the key.
  return /^(?:Digit|Key)(.)$/.exec(event.code)?.[1].toLowerCase() ?? key;
}

function press(key) {
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (control?.matches("textarea")) control.focus();
  else control?.click();
  return Boolean(control);
}

function forgetDigits() {
  clearTimeout(digitTimer);
  document.querySelector(".typing")?.classList.remove("typing");
  const digits = typed;
  typed = "";
  return digits;
}

// On a scale with 1 and 10, the 1 waits for a second digit, for Enter, or for a moment to pass.
function type(key) {
  const before = forgetDigits();
  if (before && key === "enter") return press(before);
  if (before && (key === "u" || key === "escape")) return true;
  const points = [...document.querySelectorAll(".choices [data-key]")];
  const starting = (digits) => points.filter((point) => point.dataset.key.startsWith(digits));
  const digits = starting(before + key).length ? before + key : key;
  if (starting(digits).every((point) => point.dataset.key === digits)) return press(digits);
  if (busy || performance.now() < shown.at + READING_MS) return true;
  typed = digits;
  points.find((point) => point.dataset.key === digits)?.classList.add("typing");
  digitTimer = setTimeout(() => press(forgetDigits()), SECOND_DIGIT_MS);
  return true;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("textarea")) {
    // Safari ends a composition with an Enter that only its key code tells apart.
    if (event.keyCode === 229 || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    document.getElementById("desk").focus({ preventScroll: true });
    press(event.key.toLowerCase());
    return;
  }
  const lines = { ArrowUp: -2, ArrowDown: 2 }[event.key];
  if (lines) for (const part of scrollers()) part.scrollBy(0, 28 * lines);
  if (event.key === "Shift" || (event.key === "Enter" && event.target.matches("a, button"))) return;
  // A key that is held down must not answer pairs that nobody has read.
  if (!event.repeat && type(keyOf(event))) event.preventDefault();
});

// A slow double click outlasts the pause.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#desk button[name=judgment]")) event.preventDefault();
});

// A comment outlives a reload, an undo and a look at the guidelines, until it is saved.
addEventListener("input", ({ target }) => {
  if (target.dataset.draft) sessionStorage.setItem(target.dataset.draft, target.value);
});

addEventListener("submit", async (event) => {
  if (!event.target.closest("#desk")) return;
  event.preventDefault();
  const button = event.submitter;
  const early = performance.now() < shown.at + READING_MS;
  if (busy || (early && (button.name === "judgment" || button.name === shown.by))) return;
  forgetDigits();
  const body = new URLSearchParams(new FormData(event.target));
  body.set(button.name, button.value);
  const draft = draftBox()?.dataset.draft;
  button.classList.add("pressed");
  const arrived = await load({ method: "POST", body }, button.name);
  if (arrived && draft && ["judgment", "explained"].includes(button.name)) sessionStorage.removeItem(draft);
  button.classList.remove("pressed");
});

async function load(options, by = "") {
  const desk = document.getElementById("desk");
  busy = true;
  clearTimeout(retry);
  let trouble = "The server did not confirm this. Check your connection and try again; nothing counts twice.";
  try {
    const address = desk.querySelector("form").action;
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const next = page.getElementById("desk");
    if (next) {
      next.classList.add("new");
      desk.replaceWith(next);
      (next.querySelector("[autofocus]") ?? next).focus({ preventScroll: true });
      shown = { at: performance.now(), by };
      trouble = "";
    } else {
      trouble = page.getElementById("refusal")?.textContent ?? trouble;
    }
  } catch {
    // The pair and its comment stay on the page for another try.
  }
  busy = false;
  if (trouble) Object.assign(document.getElementById("trouble"), { textContent: trouble, hidden: false });
  else scrollTo(0, 0);
  settle();
  return !trouble;
}

// A long passage scrolls by itself, and has its marked word in view whenever its size changes.
const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const mark = target.querySelector("mark");
    if (mark) target.scrollTop = mark.offsetTop - (target.clientHeight - mark.offsetHeight) / 2;
  }
});

function settle() {
  const seconds = document.getElementById("desk")?.dataset.retry;
  if (seconds) retry = setTimeout(load, 1000 * seconds);
  sizes.disconnect();
  for (const part of scrollers()) sizes.observe(part);
  const box = draftBox();
  if (box) box.value = sessionStorage.getItem(box.dataset.draft) ?? box.value;
}
settle();
