// A card can fill the screen. The arrow keys then move through its result's cards, tab after tab.
{
  const filled = () => document.querySelector(".block.full");

  const cardsBeside = (card) => {
    const result = card?.closest(".result, .results") ?? document.getElementById("page");
    return [...result.querySelectorAll(".block:has(> figcaption [data-card])")].filter((own) => !own.parentElement.closest(".block"));
  };

  const fill = (card) => {
    const former = filled();
    former?.classList.remove("full");
    if (!card) return former?.querySelector("[data-card]").focus();
    const panel = card.closest("chalk-tabs > section");
    if (panel) panel.parentElement.open(panel);
    const cards = cardsBeside(card), place = cards.indexOf(card.parentElement.closest(".block") ?? card);
    const model = card.closest(".column")?.ariaLabel ?? card.closest(".result")?.querySelector("h2").textContent;
    card.firstElementChild.dataset.place = [model, `${place + 1} of ${cards.length}`].filter(Boolean).join(" · ");
    card.classList.add("full");
    card.querySelector("[data-card]").focus();
  };

  document.addEventListener("click", ({ target }) => {
    const card = target.closest("[data-card]")?.closest(".block");
    if (card) fill(card === filled() ? null : card);
  });

  const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }; // a clicker sends the page keys
  document.addEventListener("keydown", (event) => {
    const card = filled(), step = STEPS[event.key];
    if (event.key === "Escape" && card) return fill(null);
    if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (document.querySelector("chalk-stage")) return; // where the keys move through its steps
    if (!card && !document.documentElement.classList.contains("presenting")) return;
    if (event.target.closest("input, select, textarea, [role=slider], .dash-dropdown-content, .ag-root")) return;
    const cards = cardsBeside(card).filter((own) => !own.closest("details:not([open])"));
    const next = card
      ? cards[cards.indexOf(card.parentElement.closest(".block") ?? card) + step]
      : cards.find((own) => own.getBoundingClientRect().bottom > 0);
    if (card || next) event.preventDefault();
    if (card || step > 0) fill(next);
  });
}
