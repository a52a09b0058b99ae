// A button that makes something new makes one on a double click.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-once]")) event.stopPropagation();
}, true);

// Buttons with no callback of their own tell the page that they were pressed: a leaderboard's row,
// a choice, one that tries a range, or a question's tab.
document.addEventListener("click", ({ target }) => {
  const tell = (store, value) => dash_clientside.set_props(store, { data: { value, at: Date.now() } });
  const row = target.closest(".leaderboard [data-row]");
  if (row && document.getElementById("auto-row")) tell("auto-chosen", row.dataset.row);
  const choice = target.closest(":is(#build-result, #tuning) [data-choice]");
  if (choice) tell("build-choice", choice.dataset.choice);
  const tune = target.closest("[data-tune]");
  if (tune) {
    tell("tuning-open", tune.dataset.tune);
    const panel = document.getElementById("tuning");
    new MutationObserver((_, observer) => {
      observer.disconnect();
      panel.scrollIntoView();
    }).observe(panel, { childList: true });
  }
  // A result must not land out of sight: under the form on a phone, or under an open range.
  if (choice || target.closest("#build-fit")) {
    const result = document.getElementById("build-result");
    const { top } = result.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) result.scrollIntoView();
  }
  if (target.matches(".probe-tabs button")) {
    for (const tab of target.parentElement.children) tab.ariaSelected = tab === target;
    tell("probe-title", target.title);
    const panel = document.getElementById("probe-body");
    panel.dataset.open = "";
    panel.scrollIntoView();
  }
});
