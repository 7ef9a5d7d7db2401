// A click on a heading sorts its table, by a cell's data-sort if it has one. Empty cells stay last.
function sortTable(heading, falling) {
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [cell.dataset.sort ?? cell.textContent.trim(), row];
  });
  const numeric = keyed.every(([key]) => !isNaN(Number(key)));
  const before = heading.getAttribute("aria-sort");
  falling ??= before ? before === "ascending" : numeric;
  const compare = numeric ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
  keyed.sort(([a], [b]) => (a === "") - (b === "") || (falling ? compare(b, a) : compare(a, b)));
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  for (const [, row] of keyed) body.append(row);
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("table.sortable th");
  if (!heading) return;
  sortTable(heading);
  heading.dispatchEvent(new Event("sorted", { bubbles: true }));
});
