const table = document.getElementById("students");
const body = table.tBodies[0];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows].map((row) => ({ row, text: plain(row.textContent) }));

document.getElementById("search").addEventListener("input", (event) => {
  const words = plain(event.target.value).split(/\s+/);
  for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
  const shown = rows.filter(({ row }) => !row.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${rows.length}`;
});

const byText = new Intl.Collator(undefined, { numeric: true }).compare;
for (const heading of table.tHead.rows[0].cells) {
  heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const numeric = heading.classList.contains("number");
    const keyed = rows.map(({ row }) => [row.cells[heading.cellIndex].textContent.trim(), row]);
    keyed.sort(([a], [b]) => sign * (numeric ? (a || -1) - (b || -1) : byText(a, b)));
    body.replaceChildren();
    for (const [, row] of keyed) body.append(row);
  });
}
