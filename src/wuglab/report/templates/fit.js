// A table that is too wide for the window is set more tightly, and if that is not enough, becomes a list of labelled
// rows. A matrix cannot, and says that it scrolls.
function fitTables() {
  const tables = [...document.querySelectorAll(".scroll > table")].filter((table) => table.offsetParent);
  const overflows = (table) => table.offsetWidth > table.parentNode.clientWidth + 1;
  for (const table of tables) table.classList.remove("stacked", "tight");
  for (const table of tables.filter(overflows)) table.classList.add("tight");
  const wide = tables.map(overflows);
  tables.forEach((table, number) => {
    const stacks = wide[number] && table.matches(".sortable");
    if (stacks) table.classList.replace("tight", "stacked");
    table.parentNode.classList.toggle("wide", wide[number] && !stacks);
    const labels = stacks ? [...table.rows[0].cells].map((cell) => cell.textContent) : [];
    for (const cell of stacks ? table.querySelectorAll("td:not([data-label])") : []) {
      cell.dataset.label = labels[cell.cellIndex];
      cell.classList.toggle("blank", !cell.textContent && !cell.querySelector("[style]"));
    }
  });
}

const holdsTable = (node) => node.matches?.(".scroll") || node.querySelector?.(".scroll");
new MutationObserver((changes) => changes.some(({ addedNodes }) => [...addedNodes].some(holdsTable)) && fitTables())
  .observe(document.body, { childList: true, subtree: true });
addEventListener("resize", fitTables);
document.addEventListener("toggle", fitTables, true);
fitTables();
