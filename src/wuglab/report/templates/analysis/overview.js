// The table of words. Its change columns also serve the page of a word.
const wordLink = (word) => `#word/${encodeURIComponent(word.lemma)}`;
const comparisonName = (change) => `${change.grouping1} → ${change.grouping2}`;
const interval = (row) =>
  known(row.change_graded_low) ? `${fixed(row.change_graded_low)}–${fixed(row.change_graded_high)}` : "";
const senseRange = (row) => (row.senses_low === row.senses_high ? "" : `${row.senses_low}–${row.senses_high}`);

// The first grouping against the last.
const widestChange = (word) => word.changes.findLast((change) => change.grouping1 === word.changes[0].grouping1);

function verdict(row) {
  if (!known(row.change_binary)) return "";
  const events = [row.change_binary_gain && "gained", row.change_binary_loss && "lost"].filter(Boolean);
  return events.length ? `sense ${events.join(" and ")}` : "none";
}

function gradedChange(row) {
  if (!known(row.change_graded)) return "";
  const [low, high] = [100 * row.change_graded_low, 100 * row.change_graded_high];
  const band = interval(row) && el("i", { style: `left: ${low}%; width: ${high - low}%` });
  const track = el("span.track", null, band, el("b", { style: `left: ${100 * row.change_graded}%` }));
  return [fixed(row.change_graded), track, muted(interval(row))];
}

const CHANGE_COLUMNS = [
  {
    name: "Sense frequencies",
    help: "The earlier grouping above the later; one colour for each sense",
    when: (row) => row.cluster_freq_dist,
    sort: (row) => row.cluster_freq_dist && row.cluster_freq_dist[0] / sum(row.cluster_freq_dist),
    show: (row) => (row.cluster_freq_dist2 ? ["1", "2"] : row.cluster_freq_dist ? [""] : []).map((side) => {
      const counts = row[`cluster_freq_dist${side}`];
      return stack(counts, colour, `${side ? row[`grouping${side}`] : "all uses"}: ${counts.slice(0, 30).join(", ")}`);
    }),
  },
  {
    name: "Graded change",
    help: "0: the same sense frequencies; 1: no sense in common. The band is the 90% interval",
    kind: "score",
    when: (row) => known(row.change_graded),
    sort: (row) => row.change_graded,
    show: gradedChange,
  },
  {
    name: "Binary change",
    kind: "score",
    when: (row) => known(row.change_binary),
    sort: (row) => row.change_binary,
    show: (row) => el(row.change_binary ? "span.tag" : "span.muted", null, verdict(row)),
  },
  numberColumn("Chance of change", "change_binary_probability", "The probability that a sense was gained or lost", chance),
  numberColumn("COMPARE", "COMPARE", "The mean weight between the groupings; low suggests change"),
];
const reasons = (...texts) => texts.filter(Boolean).flatMap((text) => text.split("; "));
const REMARKS = {
  name: "Remarks",
  kind: "remark",
  when: (row) => row.fragile || row.note,
  show: (row) => [row.fragile && [el("span.tag.warn", null, "fragile"), " "], [...new Set(reasons(row.fragile, row.note))].join("; ")],
};
const fragileClass = (row) => (row.fragile ? "fragile" : null);

function showOverview() {
  const changes = REPORT.words.flatMap((word) => word.changes);
  const comparisons = [...new Set(changes.filter((change) => change.grouping2).map(comparisonName))];
  const columns = [
    { name: "Word", show: (row) => el("a", { href: wordLink(row) }, row.lemma) },
    numberColumn("Uses", "nodes", null, String),
    {
      ...numberColumn("Senses", "senses", "In brackets: the 90% interval"),
      kind: "score",
      show: (row) => [row.senses, senseRange(row) && muted(` (${senseRange(row)})`)],
    },
    numberColumn("Expected ARI", "expected_ari", "How well these senses should match the true ones; 1 is perfect"),
    numberColumn("Gold ARI", "gold_ari", "How well these senses match the known ones; 1 is perfect"),
    ...CHANGE_COLUMNS,
    REMARKS,
  ];
  const place = el("div");
  const filter = () => {
    const wanted = search.value.normalize().toLowerCase();
    for (const row of place.querySelectorAll("tbody tr")) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted) || (fragile.checked && !row.matches(".fragile"));
    }
  };
  const draw = () => {
    const wanted = comparisons[comparison.selectedIndex - 1];
    const rows = REPORT.words.flatMap((word) => {
      const change = wanted ? word.changes.find((each) => comparisonName(each) === wanted) : widestChange(word);
      return change ? { ...word, ...change, note: (change.grouping2 && change.note) || word.note } : [];
    });
    fill(place, table(columns, rows.sort((a, b) => (b.change_graded ?? -1) - (a.change_graded ?? -1)), fragileClass));
    filter();
  };
  const search = el("input", { id: "find-word", type: "search", oninput: filter });
  const fragile = el("input", { id: "only-fragile", type: "checkbox", onchange: filter });
  const comparison = select("comparison", ["first → last", ...comparisons], draw);
  const controls = [
    labelled("Find a word", search),
    comparisons.length > 1 && labelled("Groupings", comparison),
    changes.some((change) => change.fragile) && labelled(fragile, "Only fragile verdicts"),
    muted("Click a word to explore it, or a heading to sort."),
  ];
  fill(byId("overview"), el("div.controls", null, controls), place);
  draw();
}
