// A table that is too wide for the window becomes a list of labelled rows. A matrix cannot, and says that it scrolls.
function fitTables() {
  const tables = [...document.querySelectorAll(".scroll > table")].filter((table) => table.offsetParent);
  for (const table of tables) table.classList.remove("stacked");
  const wide = tables.map((table) => table.offsetWidth > table.parentNode.clientWidth + 1);
  tables.forEach((table, number) => {
    const stacks = wide[number] && table.matches(".sortable");
    table.classList.toggle("stacked", stacks);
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
