// The campaign's form. A trial is of the target as it was when it ran.

(() => {
  const clearTrial = () => document.getElementById("trial").replaceChildren();
  document.addEventListener("input", ({ target }) => target.closest(".target") && clearTrial());
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.triggeringEvent?.submitter?.value === "try") clearTrial();
  });
})();
