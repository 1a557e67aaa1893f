// The routing pages: line numbers in the SOP, results that go out of date, and rows of agents.

// A textarea doesn't tell where it wraps. So a copy of its text lies behind it, wraps in the same
// places, and has a number beside each line.
function numberWrappedLines(area) {
  const frame = Object.assign(document.createElement("div"), { className: "sop" });
  const copy = Object.assign(document.createElement("div"), { className: "lines code", ariaHidden: "true" });
  const align = () => {
    copy.style.width = `${area.clientWidth + area.getBoundingClientRect().width - area.offsetWidth}px`;
    copy.scrollTop = area.scrollTop;
  };
  const update = () => {
    const lines = area.value.split("\n").map((text, index) => {
      const line = Object.assign(document.createElement("div"), { textContent: text });
      line.dataset.number = index + 1;
      return line;
    });
    copy.replaceChildren(...lines);
    align();
  };
  area.replaceWith(frame);
  frame.append(copy, area);
  area.addEventListener("input", update);
  area.addEventListener("scroll", align);
  new ResizeObserver(align).observe(area);
  addEventListener("pageshow", update); // after console.js has brought an edit back
  update();
}

const sop = document.querySelector("textarea[name=sop]");
if (sop) numberWrappedLines(sop);

function goToLine(number) {
  const copy = sop.previousElementSibling;
  const line = copy.children[number - 1] ?? copy.lastChild;
  const start = sop.value.split("\n", line.dataset.number - 1).reduce((sum, text) => sum + text.length + 1, 0);
  copy.querySelector(".marked")?.classList.remove("marked");
  line.classList.add("marked");
  sop.setSelectionRange(start, start);
  sop.focus({ preventScroll: true });
  copy.scrollTop = sop.scrollTop = line.offsetTop - sop.clientHeight / 3;
  sop.closest("label").scrollIntoView({ block: "nearest" });
}

const lineOf = (address) => sop && address.pathname === location.pathname && address.hash.match(/^#line-(\d+)$/)?.[1];

on("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !lineOf(link)) return;
  event.preventDefault();
  goToLine(lineOf(link));
});
addEventListener("pageshow", () => lineOf(location) && goToLine(lineOf(location)));

// This runs after console.js has moved each error to its field.
on("htmx:afterSwap", ({ target }) => {
  const error = target.matches(".refusal") && sop?.closest("label").querySelector("[data-line]");
  if (!error || !sop.form.contains(target)) return;
  const link = { href: `#line-${error.dataset.line}`, textContent: sop.dataset.goToLine, tabIndex: -1 };
  error.append(" ", Object.assign(document.createElement("a"), link));
  goToLine(error.dataset.line);
});

// A result is about its form as that was sent. Once it may no longer hold, its good news and its
// questions go. Its warnings stay, marked, since the owner is probably working through them.
const resultOf = (form) => (form.nextElementSibling?.matches(".result") ? form.nextElementSibling : null);
const dropPageNews = () => document.querySelector("main > .note.good")?.remove();

function markOutdated(result) {
  if (!result) return;
  for (const part of result.querySelectorAll(":scope > :is(.good, [data-question])")) part.remove();
  result.querySelector(":scope > .outdated")?.toggleAttribute("hidden", false);
  if (!result.children.length) result.replaceChildren(); // or white space would keep it in view
}

function noteEdit(form) {
  form.toggleAttribute("data-edited-since-sent", true);
  markOutdated(resultOf(form));
  dropPageNews();
  if (form === sop?.form) markOutdated(document.querySelector(".live-warnings"));
}

on("input", ({ target }) => target.form && noteEdit(target.form));
addEventListener("pageshow", () => {
  const fields = document.querySelectorAll("form[data-editor] textarea");
  for (const field of fields) if (field.value !== field.defaultValue) noteEdit(field.form);
});

on("htmx:beforeRequest", ({ detail: { elt: form } }) => {
  if (form.method !== "post") return;
  form.removeAttribute("data-edited-since-sent");
  resultOf(form)?.replaceChildren();
  dropPageNews();
});

on("htmx:afterRequest", ({ detail: { elt: form, xhr } }) => {
  if (form.method !== "post" || xhr.status === 204) return;
  const own = resultOf(form);
  const failed = xhr.status !== 200;
  const madeAVersion = !failed && xhr.response.includes("hx-swap-oob");
  if (failed || madeAVersion) {
    for (const other of document.querySelectorAll(".result")) if (other !== own) markOutdated(other);
  }
  if (form.hasAttribute("data-edited-since-sent")) markOutdated(own);
  if (!failed) own?.scrollIntoView({ block: "nearest" });
});

// A browser won't send a file that was edited after it was chosen. That is no outage: ask for it again.
on("htmx:sendError", ({ detail: { elt: form } }) => {
  const input = form.querySelector("input[type=file]");
  input?.files[0]?.arrayBuffer().catch(() => {
    clearErrors(form);
    input.value = "";
    input.reportValidity();
  });
});

// The consent is sent once, with the form as it was when the losses were listed.
on("click", ({ target }) => {
  if (!("acceptsLosses" in target.dataset)) return;
  const form = target.closest(".result").previousElementSibling;
  const consent = { name: "accept_losses", value: "true", hidden: true };
  const button = form.appendChild(Object.assign(document.createElement("button"), consent));
  button.click();
  button.remove();
});

function addAgentRow() {
  const rows = document.querySelectorAll(".agent-row");
  const row = rows[0].cloneNode(true);
  for (const error of row.querySelectorAll(".field-error")) error.remove();
  for (const field of editable(row)) {
    Object.assign(field, { name: field.name.replace(".0.", `.${rows.length}.`), value: "" });
    for (const name of ["aria-invalid", "aria-describedby"]) field.removeAttribute(name);
  }
  rows[rows.length - 1].after(row);
  return row;
}

on("click", ({ target }) => "addsRow" in target.dataset && addAgentRow().querySelector("input").focus());

// Back fills in only the fields that are there, so the rows that were added come first.
for (const [name] of history.state?.edit ?? []) {
  if (/^agents\.\d+\.name$/.test(name) && !document.getElementsByName(name).length) addAgentRow();
}
