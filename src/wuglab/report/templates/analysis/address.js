// The address holds the whole view, such as #word/bank?period=1&use=u7, so that links, reloading and Back keep it.
const addressPath = () => location.hash.slice(1).split("?")[0];
const settings = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ""));

function addressOf(path, values, earlier = new URLSearchParams()) {
  for (const [name, value] of Object.entries(values)) {
    if (known(value) && value !== "" && value !== false) earlier.set(name, value);
    else earlier.delete(name);
  }
  return `#${path}${String(earlier) && "?"}${earlier}`;
}

function remember(values) {
  const address = addressOf(addressPath() || "words", values, settings());
  if (address === (location.hash || "#words")) return;
  try {
    history.replaceState(null, "", address);
  } catch {
    // Safari refuses many changes in a short time, as in fast typing. The view itself must go on.
  }
}

const wordLink = (word, values = {}) => addressOf(`word/${encodeURIComponent(word.lemma)}`, values);

function entitle(...parts) {
  document.title = [...parts, REPORT.title].filter(Boolean).join(" · ");
}

// Says why nothing is shown, and offers the way back.
const nothingFound = (text, clear) => el("p.notice.empty", { role: "status" }, text, " ", button("Clear the filters", clear));
