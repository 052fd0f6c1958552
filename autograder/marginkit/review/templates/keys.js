// An element with data-keys="n ArrowRight" is clicked, or focused, when one of those is pressed.
let prefix = "";

function keyName(event) {
  // By its place, so that the number row works on every layout, with or without Shift.
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  if (digit) return event.shiftKey && event.key !== digit ? `Shift+${digit}` : digit;
  return event.key;
}

// A click in a student's document would otherwise take the keys with it.
window.addEventListener("blur", () => setTimeout(() => document.querySelector("iframe:hover")?.blur()));

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const { target } = event;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
    if (event.key === "Escape") target.blur();
    if (event.key === "Enter" && !event.shiftKey && target.matches("textarea")) {
      event.preventDefault();
      if (!event.repeat) target.form.requestSubmit();
    }
    return;
  }
  if (event.repeat || (event.key === "Enter" && target.matches("a, button, summary"))) return;

  const name = prefix + keyName(event);
  prefix = name === "g" ? name : "";
  const element = [...document.querySelectorAll("[data-keys]")].find((each) =>
    each.dataset.keys.split(" ").includes(name),
  );
  if (!element) return;
  event.preventDefault();
  if (element.matches("textarea, input:not([type=checkbox], [type=radio])")) element.focus();
  else element.click();
});
