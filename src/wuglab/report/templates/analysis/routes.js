// The address decides what is shown, so that links and the browser's back button work.
const WORD_NUMBERS = new Map(REPORT.words.map((word, number) => [wordLink(word), number]));
let overviewScroll = 0;

function route() {
  const number = WORD_NUMBERS.get(location.hash);
  const view = known(number) ? "word" : ["annotators", "guide"].find((name) => location.hash === `#${name}`) ?? "words";
  if (!byId("words-view").hidden) overviewScroll = scrollY;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== `${view}-view`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  if (view === "word") showWord(number);
  if (view === "annotators") showAnnotators();
  scrollTo(0, view === "words" ? overviewScroll : 0);
}

history.scrollRestoration = "manual";
showOverview();
addEventListener("hashchange", route);
route();
