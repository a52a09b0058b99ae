// A report's tabs, and the explanations of its terms. It needs no Dash.
{
  const lastTab = {}; // by page, so that a refit shows the same tab
  customElements.define("chalk-tabs", class extends HTMLElement {
    connectedCallback() {
      const tabs = [...this.querySelectorAll(":scope > .tab-list > button")];
      const panels = this.querySelectorAll(":scope > section");
      const open = (chosen) => tabs.forEach((tab, index) => {
        tab.classList.toggle("active", tab === chosen);
        tab.ariaSelected = tab === chosen;
        panels[index].hidden = tab !== chosen;
      });
      this.open = (panel) => open(tabs[[...panels].indexOf(panel)]);
      for (const tab of tabs) tab.onclick = () => { lastTab[location.pathname] = tab.textContent; open(tab); };
      open(tabs.find((tab) => tab.textContent === lastTab[location.pathname]) ?? tabs[0]);
    }
  });

  const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", hidden: true });
  document.body.append(tip);
  const explain = ({ target }) => {
    const term = target.closest?.("[data-tip]");
    tip.hidden = !term;
    if (!term) return;
    tip.textContent = term.dataset.tip;
    term.setAttribute("aria-describedby", "tip");
    const box = term.getBoundingClientRect();
    const below = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 16))}px`;
    tip.style.top = `${below ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
  };
  document.addEventListener("mouseover", explain);
  document.addEventListener("focusin", explain);
  document.addEventListener("keydown", ({ key }) => { if (key === "Escape") tip.hidden = true; });
}
