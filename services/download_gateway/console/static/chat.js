// The chat: a sent message shows at once, and the thread follows the newest message.

const scroller = document.querySelector(".messages");
const composer = document.querySelector(".composer");
const box = composer.elements.message;
const thread = () => document.getElementById("thread");

const scrollToEnd = () => scroller.scrollTo({ top: scroller.scrollHeight });

// A long answer, or one with a form below it, is shown from its beginning.
function showLastAnswer() {
  scrollToEnd();
  const answer = [...thread().querySelectorAll(".bubble")].at(-1);
  if (answer?.getBoundingClientRect().top < scroller.getBoundingClientRect().top) {
    answer.scrollIntoView({ block: "start" });
  }
}

// By form, what it has put in the thread until the server's own version arrives.
const sending = new WeakMap();

on("htmx:beforeRequest", ({ detail: { elt: form } }) => {
  const message = form.closest(".chat") && form.elements?.message?.value;
  if (!message?.trim()) return;
  const bubbles = [...document.getElementById("sending").content.cloneNode(true).children];
  bubbles[0].textContent = message;
  thread().append(...bubbles);
  sending.set(form, { message, bubbles });
  if (form === composer) box.value = "";
  scrollToEnd();
});

on("htmx:afterRequest", ({ detail: { elt: form, xhr } }) => {
  const sent = sending.get(form);
  sending.delete(form);
  if (xhr.status === 204) {
    if (form === composer) composer.elements.files.value = "";
  } else if (sent) {
    for (const bubble of sent.bubbles) bubble.remove();
    if (form === composer) box.value = [sent.message, box.value].filter(Boolean).join("\n");
  }
});

let wasAtEnd = true;
on("htmx:beforeSwap", () => {
  wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
});

// Someone who has scrolled up to read is left there while the run is at work.
on("htmx:afterSettle", ({ target }) => {
  if (target.id === "thread") showLastAnswer();
  else if (wasAtEnd && target.matches(".progress, .composer select")) showLastAnswer();
});

if (!location.search.includes("cursor")) {
  showLastAnswer();
  addEventListener("load", showLastAnswer);
}
