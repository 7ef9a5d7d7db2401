// The page about annotators.
const blue = (share) => `hsl(204 70% ${96 - 70 * Math.min(Math.max(share, 0), 1)}%)`;
const pointColour = (level) => blue(0.1 + (0.9 * level) / (POINTS.length - 1));
const signed = (value) => (value >= 0.005 ? "+" : "") + fixed(value);

function agreementMatrix({ names, pairs, few }) {
  const cell = (one, other) => {
    const pair = pairs.find((each) => [each.annotator, each.other].includes(one) && [each.annotator, each.other].includes(other));
    if (one === other || !known(pair?.kri)) return el("td");
    const title = `${one} and ${other}: ${counted(pair.overlap, "shared pair")}, ${percent(pair.ham)} equal`;
    if (pair.overlap < few) return el("td.muted", { title }, `(${fixed(pair.kri)})`);
    return el("td", { title, style: `background: ${blue(pair.kri)}; color: ${pair.kri > 0.8 ? "#fff" : "#000"}` }, fixed(pair.kri));
  };
  const head = el("tr", null, el("td"), names.map((name) => el("th", null, name)));
  const rows = names.map((one) => el("tr", null, el("th", null, one), names.map((other) => cell(one, other))));
  const among = names.length < REPORT.annotators.length ? `, among the ${names.length} busiest` : "";
  return [
    el("h3", null, "Agreement between annotators"),
    el("p.muted", null, `Krippendorff's alpha on the pairs that both judged${among}. Figures in brackets rest on fewer than ${few} pairs.`),
    el("div.scroll", null, el("table.matrix", null, el("thead", null, head), el("tbody", null, rows))),
  ];
}

function showAnnotators() {
  const distribution = (row) => {
    const counts = POINTS.map((point) => row[`judgment_${point}`]);
    return stack(counts, pointColour, POINTS.map((point, level) => `${point}: ${counts[level]}`).join(", "));
  };
  const columns = [
    { name: "Annotator", show: (row) => row.annotator },
    numberColumn("Words", "words", null, whole),
    numberColumn("Judgments", "judgments", "Repeats on a pair count once", whole),
    { name: `From ${SCALE.low} (light) to ${SCALE.high} (dark)`, sort: (row) => row.mean_judgment, show: distribution },
    numberColumn("Mean", "mean_judgment", "It depends on the pairs that the person was given"),
    numberColumn("Cannot decide", "undecided_share", "The share of their judgments", percent),
    numberColumn("Shared pairs", "overlap", "Pairs that somebody else judged too", whole),
    numberColumn("Agreement", "kri", "Krippendorff's alpha with the mean of the others on shared pairs"),
    numberColumn("Shift", "shift", "Mean points above (+) or below (-) the others on shared pairs", signed),
    numberColumn("Against the senses", "conflict_share", "The share of their judgments that conflict with the senses", percent),
    numberColumn("Strictness", "strictness", "The model's estimate of how many points lower than others they judge", signed),
    numberColumn("Reliability", "reliability", "The model's estimate of the share of their judgments that is not random", percent),
  ];
  const explanation = ({ name, help }) => [el("b", null, name), `: ${help}. `];
  const explained = columns.slice(7).filter((column) => REPORT.annotators.some(column.when));
  fill(byId("annotators-view"),
    el("h2", null, "Annotators"),
    table(columns, [...REPORT.annotators].sort((a, b) => natural(a.annotator, b.annotator))),
    el("p.muted", null, explained.map(explanation), "Studies often send only the hard pairs to a second person, which lowers agreement."),
    REPORT.matrix.pairs.length > 0 ? agreementMatrix(REPORT.matrix) : el("p.notice", null, "No pair was judged by two annotators, so agreement is unknown."));
}
