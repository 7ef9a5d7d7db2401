// The graph of a word with its filters, and the panel that shows a use or a pair.
const MAX_LINES = 6000; // more would hide each other, and make dragging slow

const useButton = (use, open, ...more) =>
  el("button.pick", { onclick: () => open(use) }, quote(use, 110), caption(use, ...more));

function useReader(use, pick) {
  const pairs = [...use.pairs].sort((a, b) => (b.weight ?? -Infinity) - (a.weight ?? -Infinity));
  const neighbour = (pair) => {
    const other = pair.ends.find((end) => end !== use);
    const weight = el(pair.conflict ? "span.tag.warn" : "span.tag", null, judgmentText(pair.weight), pair.conflict && ", conflict");
    return el("button.pick", { onclick: () => pick(pair) }, quote(other, 70), weight, " ", muted(chip(other.cluster)));
  };
  return [
    el("h4", null, "Use"),
    el("p", null, quote(use), caption(use, use.gold && `gold: ${use.gold}`, use.identifier)),
    el("h4", null, `Compared with ${counted(pairs.length, "use")}`),
    paged(pairs, neighbour, 25),
  ];
}

function pairReader(pair, pick) {
  const columns = [
    { name: "Annotator", show: (judgment) => judgment.name },
    { name: "Judgment", show: (judgment) => judgmentText(judgment.value) },
    { name: "Round", when: (judgment) => judgment.round >= 0, show: (judgment) => judgment.round >= 0 && judgment.round },
    { name: "Comment", when: (judgment) => judgment.comment, show: (judgment) => judgment.comment },
  ];
  const title = known(pair.weight) ? `Pair of weight ${pair.weight} ` : "Pair without a weight";
  return [
    el("h4", null, title, pair.conflict && el("span.tag.warn", null, "conflict")),
    table(columns, pair.judgments),
    pair.ends.map((use) => el("button.pick", { onclick: () => pick(use) }, quote(use), caption(use))),
  ];
}

// The ways to colour uses: a name for each style, and the style of a use (-1 for none).
function colourings(word) {
  const by = (name, labels, key) => {
    const styles = new Map(labels.map((label, style) => [label, style]));
    return { name, labels, styleOf: (use) => styles.get(use[key]) ?? -1 };
  };
  const gold = [...new Set(word.uses.map((use) => use.gold).filter(Boolean))].sort(natural);
  return [
    { name: "sense", labels: word.senses.map((_, sense) => senseName(sense)), styleOf: (use) => use.cluster },
    ...[by("grouping", word.periods, "grouping"), by("gold sense", gold, "gold")].filter((way) => way.labels.length),
  ];
}

function explorer(word) {
  const weights = POINTS.flatMap((point) => [point, point + 0.5]).slice(0, -1);
  const ways = colourings(word);
  const graph = new Graph(word.uses, pick);
  const reader = el("aside", { id: "reader", "aria-live": "polite" });
  const shown = el("span.muted", { id: "shown" });
  const legend = el("div.controls.legend", { id: "legend" });
  const period = select("period", ["all", ...word.periods], update);
  const annotator = select("annotator", ["all", ...word.annotators], update);
  const lowest = select("lowest", weights, update);
  const highest = select("highest", weights, update, weights.length - 1);
  const conflicts = el("input", { id: "only-conflicts", type: "checkbox", onchange: update });
  const search = el("input", { id: "find-text", type: "search", size: 12, oninput: () => pick(null) });
  const colouring = select("colouring", ways.map((way) => way.name), recolour);
  let [chosen, focus] = [null, null];

  function pick(item) {
    chosen = item;
    update();
    reader.scrollTop = 0;
  }

  function recolour() {
    const way = ways[colouring.selectedIndex];
    const entry = (label, style) => button(chip(style, label), () => {
      focus = focus === style ? null : style;
      pick(null);
    }, { "data-style": style });
    const none = word.uses.some((use) => way.styleOf(use) < 0) && entry(`no ${way.name}`, -1);
    focus = null;
    fill(legend, way.labels.slice(0, 40).map(entry), way.labels.length > 40 && "…", none);
    update();
  }

  function link(pair) {
    const who = annotator.selectedIndex - 1;
    const vote = who < 0 ? { value: pair.weight } : pair.votes.find((each) => each.annotator === who);
    if (!vote) return [];
    const [low, high] = [weights[lowest.selectedIndex], weights[highest.selectedIndex]].sort((a, b) => a - b);
    if (!known(vote.value)) return low === SCALE.low && high === SCALE.high ? { pair, kind: "undecided" } : [];
    if (vote.value < low || vote.value > high) return [];
    if (conflicting(pair.ends, vote.value)) return { pair, kind: "conflict" };
    return { pair, kind: vote.value >= SCALE.threshold ? "related" : "unrelated" };
  }

  function update() {
    const { styleOf } = ways[colouring.selectedIndex];
    const wanted = search.value.toLowerCase();
    const visible = (use) =>
      !period.selectedIndex || use.type === "sense" || use.grouping === word.periods[period.selectedIndex - 1];
    const uses = word.uses.filter(visible);
    const lit = new Set(uses.filter((use) => (focus === null || styleOf(use) === focus) && use.searchable.includes(wanted)));
    const links = word.pairs
      .filter(({ ends }) => ends.every(visible) && ends.some((use) => lit.has(use)))
      .flatMap(link)
      .filter(({ kind }) => !conflicts.checked || kind === "conflict");
    const stride = Math.ceil(links.length / MAX_LINES);
    const drawn = links.filter((_, number) => number % stride === 0);
    graph.scene = { uses, links, drawn, styleOf, chosen, lit: (use) => lit.has(use) };
    graph.draw();
    shown.textContent = `${counted(lit.size, "use")}, ${counted(links.length, "pair")}`;
    if (stride > 1) shown.append(` (1 in ${stride} drawn; click a use to see all of its pairs)`);
    for (const entry of legend.children) entry.ariaPressed = Number(entry.dataset.style) === focus;
    if (chosen) {
      fill(reader, (chosen.ends ? pairReader : useReader)(chosen, pick), el("p", null, button("Back to all uses", () => pick(null))));
    } else {
      const hint = el("p.muted", null, "Click a use to read it, or a line to see its judgments. Drag to move, and hold Ctrl while you scroll to zoom.");
      fill(reader, hint, paged([...lit].sort(eachSenseInTurn), (use) => useButton(use, pick), 20));
    }
  }

  const sample = ({ name, ink, dash }) =>
    [el("span.line", { style: `border-top: 2px ${["solid", "dotted"][dash[0] ?? 0] ?? "dashed"} ${ink}` }), name];
  const tools = [
    button("+", () => graph.zoomBy(1.5), { "aria-label": "Zoom in" }),
    button("−", () => graph.zoomBy(1 / 1.5), { "aria-label": "Zoom out" }),
    button("Fit", () => graph.reset()),
    button("Save", () => graph.save(word.lemma), { title: "Save this view as a PNG picture" }),
  ];
  const element = el("div", null,
    el("div.controls", null,
      word.periods.length > 1 && labelled("Grouping", period),
      word.annotators.length > 1 && labelled("Annotator", annotator),
      labelled("Weight from", lowest), labelled("to", highest),
      labelled(conflicts, "Only conflicts"),
      ways.length > 1 && labelled("Colour by", colouring),
      labelled("Find", search)),
    el("div.explorer", null, el("div.stage", null, graph.canvas, el("div.controls", null, tools), shown), reader),
    legend,
    el("div.muted", null, "Hollow: a doubtful use. ", Object.values(LINES).reverse().map(sample)));
  recolour();

  // For the lists further down, whose uses may be hidden by the filters.
  function open(item) {
    period.selectedIndex = annotator.selectedIndex = lowest.selectedIndex = 0;
    highest.selectedIndex = weights.length - 1;
    [conflicts.checked, search.value, focus] = [false, "", null];
    pick(item);
    element.scrollIntoView();
  }
  return { element, open };
}
