// Forms are sent from here, so that what was typed stays on the page unless it has been saved.
const UNREACHABLE =
  "Not saved: the server did not answer. What you entered is still here. " +
  "When `marginkit review` is running again, save once more.";

function showRefusal(form, message, actions = {}) {
  const box = Object.assign(document.createElement("p"), { className: "refused", role: "alert" });
  box.append(message, document.createElement("br"));
  for (const [title, action] of Object.entries(actions)) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(title);
    button.addEventListener("click", action);
    box.append(button);
  }
  (form.querySelector("[data-refusals]") ?? form).append(box);
  box.scrollIntoView({ block: "nearest" });
  box.querySelector("button")?.focus();
}

async function send(form, submitter) {
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: new FormData(form, submitter),
    headers: { Accept: "application/json" },
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  return { ok: response.ok, ...(isJson ? await response.json() : { message: await response.text() }) };
}

function goTo(address) {
  // An address that differs only after its # would not be loaded again.
  const isHere = address.pathname === location.pathname && address.search === location.search;
  if (isHere) location.reload();
  else location.assign(address);
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (document.querySelector("form[aria-busy]")) return;
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return;
  form.setAttribute("aria-busy", "true");
  form.querySelector(".refused")?.remove();
  const reply = await send(form, submitter).catch(() => ({ message: UNREACHABLE }));
  if (reply.ok) return goTo(new URL(reply.address ?? location.href, location.href));

  form.removeAttribute("aria-busy");
  const actions = {};
  if (typeof reply.shown === "string") actions["Show it as it is now"] = () => location.reload();
  if (reply.shown) {
    actions["Replace it with mine"] = () => {
      form.elements.shown.value = reply.shown;
      form.requestSubmit(submitter);
    };
  }
  showRefusal(form, reply.message, actions);
});

// Back must not bring up a page as it was before its form was saved.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
