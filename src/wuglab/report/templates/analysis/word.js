// The page of one word. Its data is parsed only when the page is opened.
const DOUBTFUL_PROBABILITY = 0.9;
const DOUBTFUL_MARGIN = 1;

function readWord(number) {
  const data = JSON.parse(byId(`word-data-${number}`).textContent);
  const rows = (columns) => {
    const names = Object.keys(columns);
    return columns[names[0]].map((_, row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
  };
  const [uses, pairs, senses] = [rows(data.uses), rows(data.pairs), []];
  for (const use of uses) {
    use.pairs = [];
    use.searchable = `${use.text.join("")}\n${use.identifier}`.toLowerCase();
    use.doubtful = use.cluster >= 0 &&
      (known(use.probability) ? use.probability < DOUBTFUL_PROBABILITY : use.margin <= DOUBTFUL_MARGIN);
    if (use.cluster >= 0) (senses[use.cluster] ??= []).push(use);
  }
  for (const members of senses) members.sort(mostTypicalFirst).forEach((use, rank) => (use.rank = rank));
  for (const pair of pairs) {
    const ends = [uses[pair.first], uses[pair.second]];
    Object.assign(pair, { ends, votes: [], judgments: [], conflict: conflicting(ends, pair.weight) });
    for (const use of pair.ends) use.pairs.push(pair);
  }
  for (const vote of rows(data.votes)) pairs[vote.pair].votes.push(vote);
  rows(data.judgments).forEach((judgment, row) => {
    pairs[judgment.pair].judgments.push({ ...judgment, name: data.annotators[judgment.annotator], comment: data.comments[row] });
  });
  const stats = REPORT.words[number];
  return { ...data, uses, pairs, senses, stats, lemma: stats.lemma, changes: stats.changes };
}

function facts(word) {
  const { stats } = word;
  const change = widestChange(word);
  const fact = (name, value, detail) =>
    known(value) && value !== "" && el("div", null, muted(name), el("b", null, value), muted(detail));
  const unplaced = stats.excluded_nodes + stats.unjudged_nodes;
  const probability = change.change_binary_probability;
  const likeliest = Object.entries(word.senseCounts ?? {}).map(([count, share]) => `${count}: ${chance(share)}`);
  const senses = fact("Senses", stats.senses, known(stats.senses_low) && `90% interval ${senseRange(stats) || stats.senses_low}`);
  if (senses) senses.title = likeliest.join("\n");
  return el("div.facts", null,
    fact("Uses", whole(word.uses.length), unplaced > 0 && `${unplaced} without a sense`),
    fact("Judged pairs", whole(word.pairs.length), counted(stats.conflicts, "conflict")),
    senses,
    fact("Expected ARI", fixed(stats.expected_ari), "1 is a perfect match"),
    fact("Gold ARI", fixed(stats.gold_ari), `on ${stats.gold_uses} uses`),
    fact("Loss", REPORT.method === "exact" ? stats.loss : null, stats.proven ? "proven optimal" : `lower bound ${fixed(stats.lower_bound)}`),
    fact("Graded change", fixed(change.change_graded), interval(change) ? `90% interval ${interval(change)}` : comparisonName(change)),
    fact("Binary change", verdict(change), known(probability) && `chance of change ${chance(probability)}`));
}

function showWord(number) {
  const word = readWord(number);
  const change = widestChange(word);
  const { element, open } = explorer(word);
  const step = (text, other) => other && el("a.button", { href: wordLink(other) }, text);
  const jump = select("jump", REPORT.words.map((each) => each.lemma), () => {
    location.hash = wordLink(REPORT.words[jump.selectedIndex]);
  }, number);
  jump.ariaLabel = "Go to a word";
  const notices = new Set(reasons(word.stats.note, change.grouping2 && change.note));
  const doubts = reasons(change.fragile).filter((reason) => !notices.has(reason));
  if (doubts.length) notices.add(`fragile: ${doubts.join("; ")}`);
  const columns = [
    { name: "Groupings", kind: "score", show: comparisonName },
    ...CHANGE_COLUMNS,
    numberColumn("EARLIER", "EARLIER", "The mean weight inside the earlier grouping"),
    numberColumn("LATER", "LATER", "The mean weight inside the later grouping"),
    REMARKS,
  ];
  fill(byId("word-view"),
    el("div.title", null, el("h2", null, word.lemma),
      el("div.controls", null, step("← Previous", REPORT.words[number - 1]), jump, step("Next →", REPORT.words[number + 1]))),
    facts(word),
    [...notices].map((text) => el("p.notice", null, `${text[0].toUpperCase()}${text.slice(1)}.`)),
    element,
    word.stats.senses > 0 && [el("h3", null, "Sense frequencies", word.senses.length > 100 && " (the first 100)"), frequencies(word)],
    change.grouping2 && [el("h3", null, "Change"), table(columns, word.changes, fragileClass)],
    word.stats.senses > 0 && [el("h3", null, "The uses of each sense"), senseCards(word, open)],
    el("h3", null, "Conflicting judgments"),
    conflictLists(word, open));
}
