// Keys, and answers without a page load. The pages also work without this script.
const TIMEOUT_MS = 30000;
let busy = false;
let retry;

const passages = () => document.querySelectorAll("#desk .passage");

function keyOf(event) {
  const key = event.key.toLowerCase();
  if (key === "backspace") return "u";
  if (/^([a-z0-9]|enter)$/.test(key)) return key;
  // On French, Arabic, Russian and other layouts, go by the place of the key.
  return /^(?:Digit|Key)(.)$/.exec(event.code)?.[1].toLowerCase();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("textarea")) {
    // Safari ends a composition with an Enter that only its key code tells apart.
    if (event.keyCode === 229 || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    document.getElementById("desk").focus({ preventScroll: true });
    return;
  }
  const lines = { ArrowUp: -2, ArrowDown: 2 }[event.key];
  if (lines) for (const passage of passages()) passage.scrollBy(0, 28 * lines);
  const key = keyOf(event);
  if (key === "enter" && event.target.matches("a, button")) return;
  const control = key && document.querySelector(`[data-key="${key}"]`);
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not answer pairs that nobody has read.
  if (event.repeat) return;
  if (control.matches("textarea")) control.focus();
  else control.click();
});

// The next pair arrives between the two clicks of a double click, and the second must not answer it.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#desk button[name=judgment]")) event.preventDefault();
});

addEventListener("submit", async (event) => {
  if (!event.target.closest("#desk")) return;
  event.preventDefault();
  if (busy) return;
  const button = event.submitter;
  const body = new URLSearchParams(new FormData(event.target));
  body.set(button.name, button.value);
  button.classList.add("pressed");
  await load({ method: "POST", body });
  button.classList.remove("pressed");
});

async function load(options) {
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
      desk.replaceWith(next);
      next.focus({ preventScroll: true });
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
}

function settle() {
  const seconds = document.getElementById("desk")?.dataset.retry;
  if (seconds) retry = setTimeout(load, 1000 * seconds);
  // A long passage scrolls by itself, and starts with its marked word in view.
  for (const passage of passages()) {
    const mark = passage.querySelector("mark");
    if (mark) passage.scrollTop = mark.offsetTop - (passage.clientHeight - mark.offsetHeight) / 2;
  }
}
settle();
