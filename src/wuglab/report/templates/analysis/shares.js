// Each sense's share of the uses, over three or more periods.
function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, children);
}

function sharesPanel(word) {
  const totals = groupBy(word.uses.filter((use) => use.sense), (use) => use.grouping);
  const columns = word.periods.map((period, column) => ({ period, column })).filter(({ period }) => totals.has(period));
  const bands = word.asAnalysed ? word.shares : undefined;
  const point = (column, share) => `${(100 * column) / (word.periods.length - 1)},${100 - 100 * share}`;
  const ticks = word.periods.map(periodName).join(" ").length < 34 ? word.periods : [word.periods[0], word.periods.at(-1)];
  const panel = (sense) => {
    const counts = groupBy(sense.uses, (use) => use.grouping);
    const band = bands?.[sense.number];
    const share = ({ period, column }) => band?.share[column] ?? (counts.get(period)?.length ?? 0) / totals.get(period).length;
    const edge = (side) => columns.map(({ column }) => point(column, band[side][column]));
    const ink = colour(sense.style);
    const line = { fill: "none", stroke: ink, "stroke-linecap": "round", "vector-effect": "non-scaling-stroke" };
    const dot = (each) => svg("path", { ...line, "stroke-width": 7, d: `M${point(each.column, share(each))}h0` },
      svg("title", {}, `${periodName(each.period)}: ${percent(share(each))}`, band && ` (${range(band.low[each.column], band.high[each.column], percent)})`));
    return el("figure", null, el("figcaption", null, senseChip(sense), " ", muted(sense.keywords.slice(0, 3).join(", "))),
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `The share of ${sense.title} in each period` },
        band && svg("polygon", { points: [...edge("low"), ...edge("high").reverse()].join(" "), fill: ink, opacity: 0.2 }),
        svg("polyline", { ...line, "stroke-width": 2, points: columns.map((each) => point(each.column, share(each))).join(" ") }),
        columns.map(dot)),
      el("div.ends.muted", null, ticks.map((period) => el("span", null, periodName(period)))));
  };
  return [
    el("p.muted", null, "The share of each period's uses, from 0 at the bottom to 100% at the top. ", bands && "Bands are 90% intervals."),
    el("div", { id: "shares" }, word.senses.filter((sense) => !isStray(sense)).slice(0, REPORT.palette.length).map(panel)),
  ];
}
