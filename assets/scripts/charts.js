// Draws each chart with plotly, at the size and in the colours of the page. It needs no Dash.
{
  // Plotly outweighs all the rest, so the first page does not wait for it. A notebook brings its own.
  let loading;
  const plotly = () => window.Plotly ?? (loading ??= window.unpackPlotly?.() ?? new Promise((onload) => {
    const onerror = () => (loading = null); // the next chart tries again
    const src = "/vendor/plotly/plotly.min.js";
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
  setTimeout(() => (window.requestIdleCallback ?? setTimeout)(plotly), 2000);

  const themed = (layout, style) => {
    const [ink, rule, paper] = ["--bs-body-color", "--rule", "--surface"].map((name) => style.getPropertyValue(name));
    const size = parseFloat(style.fontSize);
    const axis = (own) => ({
      gridcolor: rule, zerolinecolor: rule, automargin: true, autotypenumbers: "strict",
      ...own, title: { ...own.title, standoff: 8, font: { size } },
    });
    return {
      paper_bgcolor: paper, plot_bgcolor: paper,
      font: { color: ink, family: style.fontFamily, size },
      hoverlabel: { font: { size } },
      margin: { l: 4 * size, r: size, t: layout.showlegend ? 2.4 * size : size, b: 3.5 * size },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
      modebar: { bgcolor: "transparent", color: "#8b929c", activecolor: ink, orientation: "v" },
      ...layout, xaxis: axis(layout.xaxis), yaxis: axis(layout.yaxis),
    };
  };

  // A label on at most two lines of this many letters. Its end is kept, as a category's name is there.
  const wrapped = (label, most) => {
    const letters = String(label).match(/&\w+;|./gsu) ?? []; // an escaped sign stays whole
    if (letters.length <= most) return label;
    const gap = letters.slice(0, most + 1).findLastIndex(
      (letter, at) => " _".includes(letter) || (at < most && /\p{Ll}\p{Lu}/u.test(letter + letters[at + 1])),
    );
    const cut = gap > most / 3 ? gap + 1 : most;
    const [first, rest] = [letters.slice(0, cut), letters.slice(cut)];
    const second = rest.length > most + 1 ? ["…", ...rest.slice(-most)] : rest;
    return `${first.join("").trim()}<br>${second.join("")}`;
  };

  // Names may take half of the width down the side, and a whole line in the legend.
  // Gives the number of rows that must have room for two lines.
  const fitNames = (data, { xaxis, yaxis }, letters) => {
    xaxis.title.text &&= wrapped(xaxis.title.text, Math.floor(letters * (yaxis.type === "category" ? 0.5 : 0.8)));
    for (const trace of data) trace.name &&= wrapped(trace.name, Math.floor(letters) - 14);
    if (yaxis.type !== "category") return 0;
    const labels = [...new Set(data.flatMap(({ y }) => y))].map((label) => [label, wrapped(label, Math.floor(letters * 0.48))]);
    yaxis.labelalias = Object.fromEntries(labels);
    return labels.some(([label, shown]) => label !== shown) ? labels.length : 0;
  };

  // A chart is drawn when it first has a size, so those in closed tabs cost nothing.
  const sized = new ResizeObserver((entries) => entries.forEach(({ target }) => target.draw()));
  customElements.define("chalk-chart", class extends HTMLElement {
    connectedCallback() { sized.observe(this); }
    disconnectedCallback() { sized.unobserve(this); window.Plotly?.purge(this); }
    async draw() {
      if (this.clientWidth) await plotly();
      const width = this.clientWidth;
      if (!width) return;
      const { data, layout } = JSON.parse(this.dataset.figure);
      const style = getComputedStyle(this);
      const scale = parseFloat(style.fontSize) / 13; // lines and dots grow with the type
      for (const { line, marker } of scale > 1.2 ? data : []) {
        if (line?.width) line.width *= scale;
        if (typeof marker?.size === "number") marker.size *= scale;
      }
      for (const { line } of data) if (line?.color === "ink") line.color = style.color;
      const letters = Math.max(30, width / (0.56 * parseFloat(style.fontSize)));
      this.style.setProperty("--wrapped", fitNames(data, layout, letters));
      await Plotly.react(this, data, { ...themed(layout, style), width, height: this.clientHeight }, {
        displaylogo: false, showSendToCloud: false, typesetMath: false, modeBarButtons: [["resetScale2d"]],
      });
      this.dataset.drawn = "";
      this.dispatchEvent(new Event("drawn"));
    }
  });
  document.addEventListener("themechange", () => document.querySelectorAll("chalk-chart").forEach((chart) => chart.draw()));
}
