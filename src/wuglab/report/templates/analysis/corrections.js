// A reader's names and corrections. They are kept as steps, which `wuglab analyze --corrections` applies in earnest.
// A step has an `action`, the identifiers of its `uses`, and those of the `others` that they join or leave.
const STORE = `wuglab corrections ${REPORT.fingerprint}`;
const work = { steps: [], saved: true };
try {
  Object.assign(work, JSON.parse(localStorage.getItem(STORE)));
} catch {
  // Without storage, the warning on leaving is the only guard.
}

const identifiers = (uses) => uses.map((use) => use.identifier);
const stepsOf = (word) => work.steps.filter((step) => step.lemma === word.lemma);
const rescored = (word) => stepsOf(word).some((step) => step.action !== "name");

function corrected(word, senses) {
  const [moved, touched] = [new Set(), new Set()];
  let count = senses.length;
  for (const step of stepsOf(word)) {
    const uses = new Set(step.uses.map((identifier) => word.byIdentifier.get(identifier)));
    const holding = (identifier) => senses.find((sense) => sense.uses.includes(word.byIdentifier.get(identifier)));
    const source = holding(step.uses[0]);
    if (step.action === "name") {
      source.name = step.name;
      continue;
    }
    let target = step.action !== "split" && holding(step.others[0]);
    if (!target) senses.push((target = { number: count++, uses: [], name: "", keywords: [] }));
    if (step.action === "merge") target.name ||= source.name;
    if (step.action !== "move") for (const use of [...source.uses, ...target.uses]) touched.add(use);
    if (source) source.uses = source.uses.filter((use) => !uses.has(use));
    target.uses = [...target.uses, ...uses];
    for (const use of uses) touched.add(use);
    if (step.action === "move") moved.add(...uses);
    senses = senses.filter((sense) => sense.uses.length > 0);
  }
  return { senses, moved, touched };
}

function keepWork(saved) {
  work.saved = saved;
  try {
    localStorage.setItem(STORE, JSON.stringify(work));
    onbeforeunload = null;
  } catch {
    onbeforeunload = saved ? null : (event) => event.preventDefault();
  }
  showWork();
}

function correct(word, action, uses, rest) {
  work.steps.push({ lemma: word.lemma, action, uses: identifiers(uses), ...rest });
  keepWork(false);
  // A name is entered by clicking elsewhere, and redrawing at once would swallow that click.
  afterClick(redraw);
}

let pointerDown = false;
addEventListener("pointerdown", () => (pointerDown = true), true);
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (pointerDown = false), true);
function afterClick(action) {
  if (pointerDown) addEventListener("pointerup", () => setTimeout(action), { once: true });
  else setTimeout(action);
}

function saveCorrections() {
  const words = new Map(Object.entries(REPORT.corrections.words));
  for (const lemma of new Set(work.steps.map((step) => step.lemma))) {
    const word = readWord(WORD_NUMBERS.get(lemma));
    const start = { action: "start", uses: identifiers(word.uses.filter((use) => use.cluster >= 0)) };
    const steps = stepsOf(word).filter((step) => step.action !== "name").map(({ action, uses, others }) => ({ action, uses, others }));
    const names = corrected(word, analysedSenses(word)).senses
      .filter((sense) => sense.name).map((sense) => ({ name: sense.name, uses: identifiers(sense.uses) }));
    words.set(lemma, { names, steps: [...(words.get(lemma)?.steps ?? []), start, ...steps] });
  }
  const text = JSON.stringify({ ...REPORT.corrections, words: Object.fromEntries(words) }, null, 1);
  download("corrections.json", URL.createObjectURL(new Blob([text.toWellFormed?.() ?? text], { type: "application/json" })));
  keepWork(true);
}

function showWork() {
  const last = work.steps.at(-1);
  const undo = () => {
    work.steps.pop();
    keepWork(work.steps.length === 0);
    redraw();
  };
  const next = ["Saved. Now run your command again with ", el("code", null, "--corrections corrections.json")];
  byId("work").hidden = !last;
  if (last) {
    fill(byId("work"),
      el("span", null, el("b", null, counted(work.steps.length, "correction")), ". ", work.saved ? next : "Not saved to a file yet."),
      button(`Undo (${last.action} in ${last.lemma})`, undo, { id: "undo" }),
      button("Save corrections", saveCorrections, { id: "save-corrections" }));
  }
}

const describeSense = (sense) => {
  const hint = isStray(sense) ? quote(sense.uses[0], { reach: 25 }).textContent : sense.keywords.slice(0, 2).join(", ");
  return `${sense.title} (${isStray(sense) ? "" : counted(sense.uses.length, "use")}${!isStray(sense) && hint ? ": " : ""}${hint})`;
};

// The parts that the tree's finer levels, or the reader's search, would take out of a sense.
function branchesOf(word, sense) {
  const [branches, members] = [new Map(), new Set(sense.uses)];
  const offer = (uses, text) => {
    const key = uses.map((use) => use.index).sort().join();
    if (uses.length > 0 && uses.length < members.size && !branches.has(key)) branches.set(key, [text, uses]);
  };
  const find = settings().get("find");
  const pattern = textPattern(find ?? "");
  if (pattern) {
    const found = sense.uses.filter((use) => use.plain.search(pattern) >= 0);
    offer(found, `the ${counted(found.length, "use")} with “${find}”`);
  }
  for (const level of word.tree.filter((each) => each.cut > word.level.cut)) {
    for (const branch of level.senses.filter((each) => !isStray(each))) {
      const uses = branch.uses.filter((use) => members.has(use));
      if (uses.length > 1) offer(uses, `at ${level.cut}: ${describeSense({ ...branch, uses })}`);
    }
  }
  return [...branches.values()];
}

function senseTools(word, sense) {
  const others = (uses) => ({ others: identifiers(uses) });
  const merge = (other) => [describeSense(other), () => correct(word, "merge", sense.uses, others(other.uses))];
  const split = ([text, uses]) => {
    const leaving = new Set(uses);
    return [text, () => correct(word, "split", uses, others(sense.uses.filter((use) => !leaving.has(use))))];
  };
  const name = el("input", {
    id: `name-${sense.number}`, type: "text", value: sense.name, placeholder: "Name this sense", maxlength: 200, dir: "auto",
    "aria-label": `Name of sense ${sense.number}`,
    onchange: () => correct(word, "name", sense.uses.slice(0, 1), { name: name.value.trim() }),
  });
  return el("div.controls", null, name,
    menu(`merge-${sense.number}`, "Merge into…", word.senses.filter((other) => other !== sense).slice(0, 100).map(merge)),
    menu(`split-${sense.number}`, "Split off…", branchesOf(word, sense).map(split)));
}

function useTools(word, use) {
  const move = (text, others) => [text, () => correct(word, "move", [use], { others: identifiers(others) })];
  const targets = word.senses.filter((sense) => sense !== use.sense).slice(0, 100).map((sense) => move(describeSense(sense), sense.uses));
  return word.supported && word.level.home &&
    el("p", null, menu("move", "Move to…", [...targets, ...(use.sense?.uses.length === 1 ? [] : [move("a sense of its own", [])])]));
}
