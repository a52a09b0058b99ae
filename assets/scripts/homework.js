// Ask about this: while the teacher points, a figure or a cell of the model's report becomes a question.
{
  document.cookie = `time-zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; samesite=lax; max-age=31536000`;

  const REPORT = "#seal-bar > .report";
  const ASKABLE = `${REPORT} > .headlines [data-part], ${REPORT} .block:has(> figcaption > .tools > .table-tools) tbody :is(td, th)`;

  const point = (isOn) => {
    const button = document.querySelector(".ask-toggle");
    if (!button) return;
    button.ariaPressed = isOn;
    for (const part of document.querySelectorAll(ASKABLE)) {
      part.classList.toggle("askable", isOn);
      if (isOn) part.tabIndex = 0;
      else part.removeAttribute("tabindex");
    }
  };

  const ask = (part) => {
    const pointer = part.dataset.part
      ? { score: part.closest("[data-score]").dataset.score, part: part.dataset.part }
      : { table: part.closest(".block").querySelector(".table-tools").dataset.title, row: part.parentElement.sectionRowIndex, column: part.cellIndex };
    dash_clientside.set_props("ask-pointer", { data: { ...pointer, at: Date.now() } });
  };

  document.addEventListener("click", ({ target }) => {
    const toggle = target.closest(".ask-toggle"), part = target.closest(".askable");
    if (toggle) point(toggle.ariaPressed !== "true");
    if (part) ask(part);
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.matches(".askable")) ask(target);
    if (key === "Escape" && !target.closest(".modal")) point(false);
  });
}
