"use strict";
const collator = new Intl.Collator("en", { numeric: true });

function compareCells(a, b) {
  if (a.dataset.key && b.dataset.key) return Number(a.dataset.key) - Number(b.dataset.key);
  return Boolean(b.dataset.key) - Boolean(a.dataset.key) || collator.compare(a.textContent, b.textContent);
}

// Clicks go through ascending, descending, and the order that the rows came in. Empty cells stay last.
function sortBy(heading, body, rows) {
  const order = { ascending: "descending", descending: "none" }[heading.getAttribute("aria-sort")] ?? "ascending";
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const sign = { ascending: 1, descending: -1, none: 0 }[order];
  const sorted = [...rows].sort((first, second) => {
    const a = first.cells[heading.cellIndex], b = second.cells[heading.cellIndex];
    return sign && (!a.textContent - !b.textContent || sign * compareCells(a, b));
  });
  body.append(...sorted);
}

for (const table of document.querySelectorAll("table")) {
  const body = table.tBodies[0], rows = [...body.rows];
  if (rows.length < 2) continue;
  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading, body, rows));
  }
}
