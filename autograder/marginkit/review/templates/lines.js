// Choosing a line's number moves the comment box under that line.
const commentRows = new Map(); // by form

document.addEventListener("click", ({ target, pointerType }) => {
  if (!target.matches("input[name=place]")) return;
  const { form } = target;
  if (!commentRows.has(form)) {
    const row = document.createElement("tr");
    Object.assign(row.insertCell(), { colSpan: 3 });
    commentRows.set(form, { row, home: form.parentNode });
  }
  const { row, home } = commentRows.get(form);
  const line = target.closest("table.code tr");
  if (line && target.value) {
    line.after(row);
    row.cells[0].append(form);
  } else {
    home.append(form);
    row.remove();
  }
  form.querySelector(".whole").hidden = !target.value;
  form.elements.text.placeholder = target.value ? `A comment on line ${JSON.parse(target.value).line}` : form.dataset.whole;
  if (pointerType) form.elements.text.focus(); // the arrow keys go on choosing lines, until Tab
});
