const REFRESH_MS = 10000;
let sent = -Infinity;

addEventListener("submit", (event) => {
  if ("download" in event.target.dataset) return;
  const warning = event.submitter?.dataset.confirm;
  // The second click of a double click would send the form again.
  if (event.timeStamp < sent + REFRESH_MS || (warning && !confirm(warning))) event.preventDefault();
  else sent = event.timeStamp;
});
addEventListener("pageshow", () => (sent = -Infinity));

// Reloading the page that shows a new link must not send its form again.
history.replaceState(null, "", location.href);

document.getElementById("copy")?.addEventListener("click", async (event) => {
  const link = document.getElementById("link");
  link.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.value);
  event.target.textContent = "Copied";
});

const outdated = Object.assign(document.createElement("p"), { className: "notice", role: "alert" });
let updated = new Date();

async function refresh() {
  if (document.hidden) return;
  const text = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS) })
    .then((response) => response.text())
    .catch(() => "");
  const page = new DOMParser().parseFromString(text, "text/html");
  const [live, fresh] = [document, page].map((one) => one.getElementById("live"));
  live.classList.toggle("stale", !fresh);
  if (!fresh) {
    const reason = page.getElementById("refusal")?.textContent ?? "The server does not answer; it may have been stopped.";
    outdated.textContent = `${reason} These figures are from ${updated.toLocaleTimeString()}.`;
    live.before(outdated);
    return;
  }
  outdated.remove();
  if (live.contains(document.activeElement)) return;
  live.replaceWith(fresh);
  updated = new Date();
}
if (document.getElementById("live")) setInterval(refresh, REFRESH_MS);
