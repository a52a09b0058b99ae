// A leaderboard's buttons tell the page which row was chosen.
document.addEventListener("click", ({ target }) => {
  const button = target.closest(".leaderboard [data-row]");
  if (button && document.getElementById("auto-row")) {
    dash_clientside.set_props("auto-chosen", { data: { value: button.dataset.row, at: Date.now() } });
  }
});
