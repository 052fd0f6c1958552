// The search, the filter and the order are kept in the address, so that Back returns to them.
const table = document.getElementById("students");
const [search, more, only] = ["search", "more", "only"].map((id) => document.getElementById(id));
const headings = [...table.tHead.rows[0].cells];
const functions = JSON.parse(table.dataset.functions);

// Letters that Unicode does not take apart into a plain letter and an accent.
const LETTERS = { ø: "o", æ: "ae", œ: "oe", ß: "ss", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ħ: "h" };
const plain = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^ -~]/g, (c) => LETTERS[c] ?? c);

const rows = [...table.tBodies[0].rows].map((row) => {
  const lists = row.dataset.lists.split("|");
  const lost = lists.filter((name) => /^(wrong|undone):/.test(name)).map((name) => name.split(":")[1]);
  const cells = [row.cells[0], row.cells[1], row.lastElementChild].map((cell) => cell.textContent);
  const text = [...cells, row.dataset.ids, ...lost.map((id) => functions[id])].join(" ");
  return { row, lists: [...lists, ...lost.map((id) => `lost:${id}`)], text: plain(text) };
});
// Laying out thousands of rows takes seconds, so the page starts with the rest hidden.
const firstRows = rows.filter(({ row }) => !row.hidden).length;
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

const wanted = () => new URLSearchParams(location.hash.slice(1));

function change(name, value) {
  const state = wanted();
  state.set(name, value);
  history.replaceState(null, "", `#${state}`);
  show();
}

function describe(list) {
  const [kind, id, mistake] = list.split(":");
  return {
    lost: `Only those who did not pass ${id}.`,
    wrong: `Only those who got ${id} wrong.`,
    undone: `Only those who have not done ${id}.`,
    pending: `Only those whose ${id} awaits a marker.`,
    mistake: `Only those with ${mistake} in ${id}.`,
  }[kind];
}

function inOrder(found, order) {
  const heading = order && headings[Math.abs(order) - 1];
  for (const each of headings) each.removeAttribute("aria-sort");
  if (!heading) return found;
  heading.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
  const key = ({ row }) => row.cells[heading.cellIndex].textContent.trim();
  const compare = heading.classList.contains("number") ? (a, b) => (a || -1) - (b || -1) : byText;
  return found.sort((a, b) => Math.sign(order) * compare(key(a), key(b)));
}

function show() {
  const state = wanted();
  const [list, typed] = [state.get("only"), state.get("search") ?? ""];
  const words = plain(typed).split(/\s+/);
  const has = (entry, word) => entry.text.includes(word) || entry.lists.includes(`lost:${word}`);
  const found = rows.filter(
    (entry) => (!list || entry.lists.includes(list)) && words.every((word) => has(entry, word)),
  );
  const limit = state.has("all") ? rows.length : firstRows;
  const shown = inOrder(found, Number(state.get("order"))).slice(0, limit).map(({ row }) => row);
  for (const row of shown) row.hidden = false;
  table.tBodies[0].replaceChildren(...shown);
  if (search.value !== typed) search.value = typed;
  only.hidden = !list;
  only.firstChild.textContent = list ? describe(list) : "";
  more.hidden = shown.length === found.length;
  more.textContent = `Show all ${found.length}`;
  const cut = more.hidden ? "" : `, and the first ${shown.length} are shown`;
  document.getElementById("shown").textContent = `${found.length} of ${rows.length}${cut}`;
}

function goToList() {
  show();
  if (wanted().has("only")) (document.getElementById("list") ?? search).scrollIntoView();
}

for (const heading of headings) {
  const column = heading.cellIndex + 1;
  heading.querySelector("button").addEventListener("click", () => {
    change("order", Number(wanted().get("order")) === column ? -column : column);
  });
}
search.addEventListener("input", () => change("search", search.value));
more.addEventListener("click", () => change("all", ""));
window.addEventListener("beforeprint", () => change("all", ""));
window.addEventListener("hashchange", goToList);
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")?.href === location.href) goToList();
});
show();
