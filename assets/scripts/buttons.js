// Buttons within a report tell the page that they were pressed: a leaderboard's row, or a choice.
document.addEventListener("click", ({ target }) => {
  const tell = (store, value) => dash_clientside.set_props(store, { data: { value, at: Date.now() } });
  const row = target.closest(".leaderboard [data-row]");
  if (row && document.getElementById("auto-row")) tell("auto-chosen", row.dataset.row);
  const choice = target.closest("#build-result [data-choice]");
  if (choice) tell("build-choice", choice.dataset.choice);
});
