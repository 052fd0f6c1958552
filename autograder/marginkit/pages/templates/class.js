const table = document.getElementById("students");
const body = table.tBodies[0];
const search = document.getElementById("search");
const more = document.getElementById("more");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows].map((row) => ({ row, text: plain(row.textContent) }));
// Laying out thousands of rows takes seconds, so the page starts with the rest hidden.
let limit = rows.filter(({ row }) => !row.hidden).length;

function show() {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter(({ text }) => words.every((word) => text.includes(word)));
  const shown = found.slice(0, limit).map(({ row }) => row);
  for (const row of shown) row.hidden = false;
  body.replaceChildren(...shown);
  more.hidden = shown.length === found.length;
  more.textContent = `Show all ${found.length}`;
  document.getElementById("shown").textContent = `${shown.length} of ${rows.length}`;
}

function showAll() {
  limit = rows.length;
  show();
}

const byText = new Intl.Collator(undefined, { numeric: true }).compare;
for (const heading of table.tHead.rows[0].cells) {
  heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const numeric = heading.classList.contains("number");
    for (const entry of rows) entry.key = entry.row.cells[heading.cellIndex].textContent.trim();
    rows.sort(({ key: a }, { key: b }) => sign * (numeric ? (a || -1) - (b || -1) : byText(a, b)));
    show();
  });
}
search.addEventListener("input", show);
more.addEventListener("click", showAll);
window.addEventListener("beforeprint", showAll);
show();
