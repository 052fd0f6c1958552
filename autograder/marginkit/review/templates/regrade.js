// When a grading that was started from this page ends, the page shows what it found.
const regrading = document.getElementById("regrading");
if (regrading) {
  let isTyping = false;
  document.addEventListener("input", () => (isTyping = true));
  const timer = setInterval(async () => {
    if (await fetch(regrading.dataset.ask).then((reply) => reply.json(), () => true)) return;
    clearInterval(timer);
    if (isTyping) regrading.textContent = "The grading has ended. Reload the page to see what it found.";
    else location.reload();
  }, 1000);
}
