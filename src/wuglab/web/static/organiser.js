const REFRESH_MS = 10000;

addEventListener("submit", (event) => {
  const warning = event.submitter?.dataset.confirm;
  if (warning && !confirm(warning)) event.preventDefault();
});

// Reloading the page that shows a new link must not send its form again, which would replace the link.
history.replaceState(null, "", location.href);

document.getElementById("copy")?.addEventListener("click", async (event) => {
  const link = document.getElementById("link");
  link.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.value);
  event.target.textContent = "Copied";
});

if (document.getElementById("live")) {
  setInterval(async () => {
    const live = document.getElementById("live");
    if (document.hidden || live.contains(document.activeElement)) return;
    const text = await fetch(location.href).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("live");
    if (fresh) live.replaceWith(fresh);
    else live.classList.add("stale");
  }, REFRESH_MS);
}
