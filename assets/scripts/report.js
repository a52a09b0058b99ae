// What a report's HTML does: charts, tabs, explanations, and copying tables. It needs no Dash.
{
  // Plotly outweighs all the rest, so the first page does not wait for it.
  let loading;
  const plotly = () => window.Plotly ?? (loading ??= new Promise((onload) => {
    const onerror = () => (loading = null); // the next chart tries again
    const src = "/vendor/plotly/plotly.min.js";
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
  setTimeout(() => (window.requestIdleCallback ?? setTimeout)(plotly), 2000);

  const themed = (layout) => {
    const style = getComputedStyle(document.body);
    const [ink, rule, paper] = ["--bs-body-color", "--rule", "--surface"].map((name) => style.getPropertyValue(name));
    const size = parseFloat(style.fontSize) * 0.85;
    const axis = (own) => ({
      gridcolor: rule, zerolinecolor: rule, automargin: true, autotypenumbers: "strict",
      ...own, title: { ...own.title, standoff: 8, font: { size } },
    });
    return {
      paper_bgcolor: paper, plot_bgcolor: paper,
      font: { color: ink, family: style.fontFamily, size },
      margin: { l: 56, r: 12, t: layout.showlegend ? 30 : 12, b: 44 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", tracegroupgap: 0 },
      modebar: { bgcolor: "transparent", color: "#8b929c", activecolor: ink, orientation: "v" },
      ...layout, xaxis: axis(layout.xaxis), yaxis: axis(layout.yaxis),
    };
  };

  // A chart is drawn when it first has a size, so those in closed tabs cost nothing.
  const sized = new ResizeObserver((entries) => entries.forEach(({ target }) => target.draw()));
  customElements.define("chalk-chart", class extends HTMLElement {
    connectedCallback() { sized.observe(this); }
    disconnectedCallback() { sized.unobserve(this); window.Plotly?.purge(this); }
    async draw() {
      if (this.clientWidth) await plotly();
      if (!this.clientWidth) return;
      const { data, layout } = JSON.parse(this.dataset.figure);
      await Plotly.react(this, data, { ...themed(layout), width: this.clientWidth }, {
        displaylogo: false, showSendToCloud: false, typesetMath: false,
        modeBarButtons: [["toImage", "resetScale2d"]],
        toImageButtonOptions: { filename: this.dataset.title, scale: 2 },
      });
      this.dataset.drawn = "";
      this.dispatchEvent(new Event("drawn"));
    }
  });
  document.addEventListener("themechange", () => document.querySelectorAll("chalk-chart").forEach((chart) => chart.draw()));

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

  // A leading apostrophe stops a spreadsheet from running text as a formula.
  const cell = (value) => typeof value === "string"
    ? `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`
    : value ?? "";
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-table]");
    if (!button) return;
    const { title, rows } = button.parentElement.dataset;
    const text = (separator) => JSON.parse(rows).map((row) => row.map(cell).join(separator)).join("\r\n");
    if (button.dataset.table === "copy") {
      // The clipboard API is absent over plain HTTP, which is how a class connects.
      document.addEventListener("copy", (event) => {
        event.clipboardData.setData("text/plain", text("\t"));
        event.preventDefault();
      }, { once: true });
      document.execCommand("copy");
      button.firstChild.className = "bi bi-check2";
      setTimeout(() => (button.firstChild.className = "bi bi-copy"), 1200);
    } else {
      const href = URL.createObjectURL(new Blob(["\ufeff", text(",")], { type: "text/csv" }));
      Object.assign(document.createElement("a"), { href, download: `${title}.csv` }).click();
      URL.revokeObjectURL(href);
    }
  });
}
