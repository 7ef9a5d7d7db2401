// The parts of a word's page below the graph: frequencies, examples and conflicts.
const eachSenseInTurn = (a, b) => (a.cluster < 0) - (b.cluster < 0) || a.rank - b.rank || a.cluster - b.cluster;
const mostTypicalFirst = (a, b) => a.doubtful - b.doubtful || b.typicality - a.typicality;
const mostDoubtfulFirst = (a, b) => (a.probability ?? 0) - (b.probability ?? 0) || a.margin - b.margin;

function events(word, sense) {
  const change = widestChange(word);
  return ["gained", "lost"].map((event) => change[event]?.includes(sense) && [" ", el("span.tag", null, event)]);
}

function frequencies(word) {
  const tally = (uses) => {
    const counts = new Map();
    for (const use of uses) counts.set(use.grouping, (counts.get(use.grouping) ?? 0) + 1);
    return counts;
  };
  const totals = tally(word.senses.flat());
  const rows = word.senses.slice(0, 100).map((uses, sense) => ({ sense, size: uses.length, counts: tally(uses) }));
  const periodColumn = (period) => {
    const count = (row) => row.counts.get(period) ?? 0;
    const show = (row) => {
      const share = percent(count(row) / (totals.get(period) ?? 1));
      const style = `background: linear-gradient(90deg, ${colour(row.sense)} ${share}, var(--wash) 0)`;
      return [count(row), muted(` (${share})`), word.periods.length <= 5 && el("span.bar", { style })];
    };
    return { name: `Grouping ${period}`, kind: "number score", sort: count, show };
  };
  const example = (row) => quote(word.senses[row.sense][0], 40);
  return table([
    { name: "Sense", kind: "score", sort: (row) => -row.sense, show: (row) => [chip(row.sense), events(word, row.sense)] },
    numberColumn("Uses", "size", null, String),
    ...word.periods.map(periodColumn),
    ...(word.periods.length <= 2 ? [{ name: "Example", show: example }] : []),
  ], rows);
}

function senseCards(word, open) {
  const list = (title, uses, none) => el("div", null, el("h5", null, title),
    uses.length ? paged(uses, (use) => useButton(use, open), 3) : muted(none));
  const card = (sense, title, ...content) =>
    el("div.card", { style: `border-left-color: ${colour(sense)}` }, el("h4", null, title), content);
  const senseCard = (uses) => {
    const sense = uses[0].cluster;
    const title = [chip(sense), muted(` ${counted(uses.length, "use")}`), events(word, sense)];
    return card(sense, title, el("div.columns", null,
      list("Most typical", uses.filter((use) => !use.doubtful), "Every use is in doubt."),
      list("Most doubtful", uses.filter((use) => use.doubtful).sort(mostDoubtfulFirst), "No use is in doubt.")));
  };
  const rest = (title, uses, first) => uses.length > 0 &&
    card(-1, [title, muted(` ${counted(uses.length, "use")}`)], paged(uses, (use) => useButton(use, open), first));
  return [
    paged(word.senses.filter((uses) => uses.length > 1), senseCard, 8, "more senses"),
    rest("Senses of a single use", word.senses.filter((uses) => uses.length === 1).flat(), 5),
    rest("Without a sense", word.uses.filter((use) => use.cluster < 0), 3),
  ];
}

function conflictLists(word, open) {
  const range = (pair) => {
    const values = pair.votes.map((vote) => vote.value).filter(known);
    return Math.max(...values) - Math.min(...values);
  };
  const severity = (pair) => Math.abs(pair.weight - SCALE.threshold);
  const falling = (pairs, key) => pairs.sort((a, b) => key(b) - key(a) || b.votes.length - a.votes.length);
  const lists = [
    ["Against the senses", falling(word.pairs.filter((pair) => pair.conflict), severity)],
    ["Annotators 2 or more points apart", falling(word.pairs.filter((pair) => range(pair) >= 2), range)],
  ];
  const row = (pair) => el("button.pick.conflict", { onclick: () => open(pair) },
    pair.ends.map((use) => el("span", null, quote(use, 80), muted(chip(use.cluster)))),
    el("span", null, el("b", null, `Weight ${pair.weight}`), el("br"),
      muted(pair.votes.slice(0, 8).map((vote) => `${word.annotators[vote.annotator]}:\u00a0${judgmentText(vote.value)}`).join(", "),
        pair.votes.length > 8 && " …")));
  const place = el("div", { id: "conflicts" });
  const draw = () => {
    const pairs = lists[kind.selectedIndex][1];
    fill(place, pairs.length ? paged(pairs, row, 8) : muted("There are none."));
  };
  const kind = select("conflict-kind", lists.map(([name, pairs]) => `${name} (${pairs.length})`), draw);
  draw();
  return [el("div.controls", null, labelled("Show", kind)), place];
}
