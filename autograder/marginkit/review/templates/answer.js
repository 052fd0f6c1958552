// The form that marks an answer: its running total, reused comments, and keeping hold of it.
const markForm = document.getElementById("mark");

function showTotal() {
  const ticked = [...markForm.querySelectorAll("[data-points]:checked")];
  const typed = markForm.elements.adjust.value.trim().replace(",", ".").replace("−", "-");
  const items = ticked.reduce((sum, box) => sum + Number(box.dataset.points), 0);
  const most = Number(markForm.dataset.most);
  const total = typed ? items + Number(typed) : Math.min(Math.max(items, 0), most);
  const isGiven = (ticked.length || typed) && Number.isFinite(total);
  document.getElementById("total").textContent = isGiven ? Math.round(total * 100) / 100 : "–";
}

function keepConsistent({ target }) {
  const { nothing, full, adjust, comment } = markForm.elements;
  if (target === comment) return;
  if (target === nothing || target === full) {
    for (const box of markForm.querySelectorAll(":checked")) box.checked = box === target;
    adjust.value = "";
  } else {
    nothing.checked = false;
    if (full) full.checked = false;
  }
  showTotal();
}

function toggleComment(text) {
  const { comment } = markForm.elements;
  const lines = comment.value.split("\n").filter(Boolean);
  const others = lines.filter((line) => line !== text);
  comment.value = (others.length < lines.length ? others : [...lines, text]).join("\n");
}

function offerMatchingComments() {
  const words = markForm.elements.comment.value.split("\n").at(-1).toLowerCase().split(/\s+/);
  for (const button of markForm.querySelectorAll(".reuse button")) {
    button.hidden = !words.every((word) => button.value.toLowerCase().includes(word));
  }
}

if (markForm) {
  const { comment } = markForm.elements;
  markForm.addEventListener("input", keepConsistent);
  comment.addEventListener("input", offerMatchingComments);
  let isSearching = false; // the last line was typed to find a comment, which then replaces it
  comment.addEventListener("input", () => (isSearching = true));
  for (const button of markForm.querySelectorAll(".reuse button")) {
    button.addEventListener("click", () => {
      if (isSearching && !button.hidden) comment.value = comment.value.replace(/.*$/, "");
      isSearching = false;
      toggleComment(button.value);
      for (const other of button.parentNode.children) other.hidden = false;
      button.blur(); // so that Enter saves
    });
  }
  showTotal();
  if (markForm.dataset.reading) {
    setInterval(() => fetch(markForm.dataset.reading, { method: "POST" }).catch(() => {}), 30_000);
  }
}
