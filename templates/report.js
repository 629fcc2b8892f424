// Adds sorting, filtering and unfolding to a page that reads well without them.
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

/** Lower case, and without the commas in numbers. @type {(text: string) => string} */
const plain = (text) => text.toLowerCase().replace(/(?<=\d),(?=\d)/g, "");

/** @type {(table: HTMLTableElement) => void} */
const addSorting = (table) => {
  for (const header of table.querySelectorAll("th")) {
    // A button in a repeated header prints blank, so paper gets the plain text.
    const [text, button] = ["span", "button"].map((tag) =>
      Object.assign(document.createElement(tag), { textContent: header.textContent }),
    );
    button.addEventListener("click", () => sortBy(table, header));
    header.replaceChildren(text, button);
  }
};

/** @type {(table: HTMLTableElement) => void} */
const addFilter = (table) => {
  const rows = [...table.tBodies[0].rows];
  const box = Object.assign(document.createElement("div"), { className: "filter" });
  const count = document.createElement("output");
  const input = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter rows",
    ariaLabel: `Filter: ${table.caption?.textContent}`,
  });
  const apply = () => {
    const words = plain(input.value).split(/\s+/).filter(Boolean);
    for (const row of rows) {
      const text = plain([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
    if (words.length) table.dispatchEvent(new Event("filtered"));
    const shown = rows.filter((row) => !row.hidden).length;
    count.value = words.length ? `${shown} of ${rows.length} rows` : "";
    // Totals are of all rows.
    if (table.tFoot) table.tFoot.rows[0].hidden = shown < rows.length;
  };
  input.addEventListener("input", apply);
  // Going back restores the text without an event, and only after the page is shown.
  addEventListener("pageshow", () => setTimeout(apply));
  box.append(input, count);
  table.before(box);
};

/** A long table shows its first rows until it is filtered or opened. @type {(table: HTMLTableElement) => void} */
const addShowAll = (table) => {
  const button = Object.assign(document.createElement("button"), {
    className: "more",
    textContent: `Show all ${table.tBodies[0].rows.length} rows`,
  });
  const open = () => {
    table.classList.remove("short");
    button.remove();
  };
  button.addEventListener("click", () => {
    open();
    // The button is gone, so the keyboard goes on from the table.
    table.tabIndex = -1;
    table.focus({ preventScroll: true });
  });
  table.addEventListener("filtered", open);
  table.classList.add("short");
  table.after(button);
};

/** @type {(hash: string) => void} */
const unfold = (hash) => {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
};

for (const table of document.querySelectorAll("table")) {
  const { length } = table.tBodies[0].rows;
  if (length > 2) addSorting(table);
  if (length > 5) addFilter(table);
  if (length > 25) addShowAll(table);
}
for (const link of document.querySelectorAll("a")) link.addEventListener("click", () => unfold(link.hash));
if (location.hash) unfold(location.hash);
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details")].filter((section) => !section.open);
  for (const section of folded) section.open = true;
  addEventListener("afterprint", () => folded.forEach((section) => (section.open = false)), { once: true });
});
