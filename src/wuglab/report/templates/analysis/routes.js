// Shows what the address names.
const VIEWS = {
  words: showOverview,
  annotators: showAnnotators,
  guide: () => entitle("How to read this"),
};
let overviewScroll = 0;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function showMissing(path) {
  const what = path.startsWith("word/") ? `word “${path.slice(5)}”` : `page “${path}”`;
  entitle("Not found");
  fill(byId("missing-view"), el("p.notice", null, `This report has no ${what}. `, el("a", { href: "#words" }, "See all its words"), "."));
}

function show() {
  const path = decoded(addressPath()) || "words";
  const number = path.startsWith("word/") ? (WORD_NUMBERS.get(path.slice(5)) ?? WORD_NUMBERS.get(path.slice(5).normalize())) : undefined;
  const view = known(number) ? "word" : Object.hasOwn(VIEWS, path) ? path : "missing";
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== `${view}-view`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  if (view === "word") showWord(number);
  else if (view === "missing") showMissing(path);
  else VIEWS[view]();
  fitTables();
  return view;
}

// The same view after a change, with the control in use still where it was.
function redraw() {
  const id = document.activeElement?.id;
  const [scrolled, before] = [scrollY, id && byId(id).getBoundingClientRect().top];
  show();
  const control = id && byId(id);
  scrollTo(0, scrolled);
  if (control) {
    scrollBy(0, control.getBoundingClientRect().top - before);
    control.focus({ preventScroll: true });
  }
}

function route() {
  if (!byId("words-view").hidden) overviewScroll = scrollY;
  scrollTo(0, show() === "words" ? overviewScroll : 0);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
showWork();
route();
