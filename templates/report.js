// Adds sorting and filtering to tables that read well without them.
"use strict";

/** @type {(row: HTMLTableRowElement, column: number, isNumeric: boolean) => number | string} */
const sortKey = (row, column, isNumeric) =>
  isNumeric ? Number(row.cells[column].dataset.value ?? -1) : (row.cells[column].textContent ?? "").toLowerCase();

/** @type {(table: HTMLTableElement, header: HTMLTableCellElement) => void} */
const sortBy = (table, header) => {
  const isNumeric = header.classList.contains("number");
  const before = header.getAttribute("aria-sort");
  const isDescending = before ? before === "ascending" : isNumeric;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  const rows = [...table.tBodies[0].rows].sort((a, b) => {
    const [first, second] = [a, b].map((row) => sortKey(row, header.cellIndex, isNumeric));
    return (Number(first > second) - Number(first < second)) * (isDescending ? -1 : 1);
  });
  table.tBodies[0].append(...rows);
};

for (const table of document.querySelectorAll("table")) {
  for (const header of table.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sortBy(table, header));
    header.append(button);
  }
  const rows = table.tBodies[0].rows;
  if (rows.length < 5) continue;
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  filter.addEventListener("input", () => {
    for (const row of rows) row.hidden = !(row.textContent ?? "").toLowerCase().includes(filter.value.toLowerCase());
  });
  table.parentElement?.before(filter);
}
