// Association rules: filters that act at once, the table, one rule's arithmetic, and two pictures.
// Item names are users' text, so they only ever become text nodes.
{
  const [MAX_ROWS, MAX_POINTS, MAX_ARROWS, MAX_NODES] = [100, 1500, 30, 30];
  const digits = (value, most) => value.toLocaleString("en-GB", { maximumFractionDigits: most });
  const count = (value) => digits(value, 1);
  const percent = (share) => `${share && share < 0.01 ? (100 * share).toPrecision(2) : (100 * share).toFixed(1)}%`;
  const fixed = (places) => (value) => value.toFixed(places);
  const p = (value) => (value < 0.001 ? "<0.001" : value.toFixed(3));
  const FORMATS = { Lift: fixed(2), Leverage: fixed(4), Conviction: fixed(2), "Adjusted p": p };
  const shown = (rule, name) => {
    const value = rule[name];
    if (typeof value === "string") return value;
    if (value === null) return name === "Conviction" && rule.Lift > 1 ? "∞" : "";
    return (FORMATS[name] ?? percent)(value);
  };

  const maker = (namespace) => (tag, attributes = {}, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const [html, svg] = ["http://www.w3.org/1999/xhtml", "http://www.w3.org/2000/svg"].map(maker);

  const workedRule = (rule, { total, counts, alpha }) => {
    const [both, c] = [rule.Baskets, counts[rule.consequent]];
    const a = Math.round((both / rule.Confidence) * 100) / 100;
    const line = (name, ...cells) => html("tr", {}, html("th", { class: "text", scope: "row" }, name),
      ...cells.map((cell) => html("td", {}, count(Math.abs(cell)))));
    const heads = ["Baskets", `With ${rule.Then}`, "Without", "All"].map((name) => html("th", { scope: "col" }, name));
    const table = html("table", { class: "figures" }, html("thead", {}, html("tr", {}, ...heads)), html("tbody", {},
      line(`With ${rule.If}`, both, a - both, a),
      line("Without", c - both, total - a - c + both, total - a),
      line("All", c, total - c, total)));
    const [nBoth, nA, nC, n] = [both, a, c, total].map(count);
    const sums = {
      Support: `${nBoth} / ${n}`,
      "Antecedent support": `${nA} / ${n}`,
      Confidence: `${nBoth} / ${nA}`,
      Lift: `(${nBoth} / ${nA}) / (${nC} / ${n})`,
      Leverage: `${nBoth} / ${n} − (${nA} / ${n}) × (${nC} / ${n})`,
      Conviction: `(1 − ${nC} / ${n}) / (1 − ${nBoth} / ${nA})`,
    };
    const steps = Object.entries(sums).flatMap(([name, sum]) =>
      [html("dt", {}, name), html("dd", {}, `${sum} = ${shown(rule, name) || "undefined"}`)]);

    const verdicts = [`If the two sides were independent, about ${count((a * c) / total)} baskets would hold both (Fisher's p: ${p(rule.p)}).`];
    const tried = "Allowing for all the rules tried,";
    if (rule["Adjusted p"] < alpha) verdicts.push(`${tried} this is beyond chance.`);
    else if (rule.antecedent.length > 1) verdicts.push(`${tried} at least one If item may add nothing to the others.`);
    else verdicts.push(`${tried} chance could give this one.`);
    if (rule.Redundant) verdicts.push("It is redundant: fewer If items give as high a confidence.");
    if (rule["Held-out confidence"] === null) verdicts.push("No held-out basket has the If items.");
    else if ("Holds" in rule) {
      const lift = rule["Held-out lift"] === null ? "" : ` and its lift ${rule["Held-out lift"].toFixed(2)}`;
      const verdict = rule.Holds ? "so it holds" : "which chance could give";
      verdicts.push(`On the held-out baskets its confidence is ${percent(rule["Held-out confidence"])}${lift}, ${verdict}.`);
    }
    return [
      html("strong", {}, `If ${rule.If}, then ${rule.Then}`),
      html("div", { class: "table-scroll", tabindex: 0 }, table), html("dl", {}, ...steps), html("p", {}, verdicts.join(" ")),
    ];
  };

  const scatter = (rules, { alpha, colours }) => {
    const escaped = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const drawn = rules.slice(0, MAX_POINTS);
    const most = Math.max(2, ...drawn.map((rule) => rule.Lift));
    const trace = (name, isBeyond, color) => {
      const own = drawn.filter((rule) => rule["Adjusted p"] < alpha === isBeyond);
      const each = (pick) => own.map(pick);
      return {
        type: "scatter", mode: "markers", name, hoverinfo: "text",
        x: each((rule) => rule.Support), y: each((rule) => rule.Confidence), customdata: each((rule) => rule.id),
        hovertext: each((rule) => `${escaped(rule.If)} → ${escaped(rule.Then)}<br>lift ${shown(rule, "Lift")}`),
        marker: { color, opacity: 0.7, size: each((rule) => 4 + 11 * Math.sqrt(rule.Lift / most)) },
      };
    };
    return {
      data: [trace("Could be chance", false, colours[1]), trace("Beyond chance", true, colours[0])],
      layout: {
        showlegend: true, hovermode: "closest",
        xaxis: { title: { text: "Support" }, tickformat: ".2~%", type: "log", dtick: "D2" },
        yaxis: { title: { text: "Confidence" }, tickformat: ".2~%" },
      },
    };
  };

  // Items stand round an ellipse, next to those that they share rules with, and evenly spaced
  // in height so that their names never overlap.
  const network = (rules, { items, counts, total }) => {
    const members = rules.slice(0, MAX_ARROWS).map((rule) => [...rule.antecedent, rule.consequent]);
    while (new Set(members.flat()).size > MAX_NODES) members.pop();
    const drawn = rules.slice(0, members.length);
    const order = new Set();
    const visit = (item) => {
      if (order.has(item)) return;
      order.add(item);
      members.filter((own) => own.includes(item)).flat().forEach(visit);
    };
    members.flat().forEach(visit);
    const places = new Map([...order].map((item, index) => {
      const half = Math.ceil(order.size / 2);
      const side = index < half ? 1 : -1; // down the right, then up the left
      const down = side * ((2 * (index % half) + 1) / half - 1);
      const x = 240 + side * 100 * Math.sqrt(1 - 0.9 * down ** 2);
      return [item, { x, y: 160 + 158 * down, side, r: 3 + 7 * Math.sqrt(counts[item] / total) }];
    }));
    const most = Math.max(...drawn.map((rule) => rule.Lift));
    const arrows = drawn.map((rule, index) => {
      const [own, end] = [members[index].map((item) => places.get(item)), places.get(rule.consequent)];
      const mean = (axis) => own.reduce((sum, place) => sum + place[axis], 0) / own.length;
      const inward = 0.25 + 0.07 * (index % 4); // so that rules of the same items lie apart
      const [x, y] = [mean("x") + (240 - mean("x")) * inward, mean("y") + (160 - mean("y")) * inward];
      const angle = Math.atan2(end.y - y, end.x - x);
      const tip = (gap) => `${end.x - (end.r + gap) * Math.cos(angle)} ${end.y - (end.r + gap) * Math.sin(angle)}`;
      const tails = own.slice(0, -1).map((start) => `M${start.x} ${start.y}`);
      const d = tails.length > 1 ? `${[...tails, ""].join(`L${x} ${y}`)}L${tip(7)}` : `${tails[0]}Q${x} ${y} ${tip(7)}`;
      return svg("g", { "data-rule": rule.id }, svg("title", {}, `${rule.If} → ${rule.Then}, lift ${shown(rule, "Lift")}`),
        svg("path", { d, "stroke-width": 0.7 + (2.3 * rule.Lift) / most }),
        svg("polygon", { points: "0,0 -8,-4 -8,4", transform: `translate(${tip(1)}) rotate(${(angle * 180) / Math.PI})` }),
        tails.length > 1 ? svg("circle", { cx: x, cy: y, r: 3 }) : "");
    });
    const nodes = [...places].map(([item, { x, y, side, r }]) => {
      const name = items[item];
      const label = { x: x + (r + 4) * side, y: y + 4, "text-anchor": side < 0 ? "end" : "start" };
      return svg("g", { "data-item": name }, svg("title", {}, `${name}: ${percent(counts[item] / total)} of baskets`),
        svg("circle", { cx: x, cy: y, r }), svg("text", label, name.length > 17 ? `${name.slice(0, 9)}…${name.slice(-7)}` : name));
    });
    return [...arrows, ...nodes];
  };

  customElements.define("chalk-rules", class extends HTMLElement {
    connectedCallback() {
      const data = (this.data = JSON.parse(this.dataset.rules));
      const figures = Object.entries(data.figures);
      this.rules = data.antecedents.map((antecedent, id) => {
        const consequent = data.consequents[id];
        const rule = { id, antecedent, consequent, If: antecedent.map((item) => data.items[item]).join(", "), Then: data.items[consequent] };
        for (const [name, values] of figures) rule[name] = values[id];
        return rule;
      });
      this.sorting = { name: "id", sign: 1 };
      this.oninput = () => this.filter();
      this.onclick = ({ target }) => this.press(target.closest("[data-sort], [data-rule], [data-item], [data-table]")?.dataset ?? {});
      this.onkeydown = ({ key, target }) => { if (key === "Enter" && target.dataset.rule) this.press(target.dataset); };
      this.filter();
    }

    control(name) { return this.querySelector(`[name="${name}"]`); }

    press({ sort, rule, item, table }) {
      if (rule) this.choose(this.rules[rule]);
      if (table) {
        // The copy and download buttons take the rules that pass, with every figure.
        const names = ["If", "Then", ...Object.keys(this.data.figures)];
        const rows = this.passing.map((own) => names.map((name) => own[name]));
        this.querySelector(".table-tools").dataset.rows = JSON.stringify([names, ...rows]);
      }
      if (sort) {
        const usual = ["If", "Then", "Adjusted p"].includes(sort) ? 1 : -1;
        this.sorting = { name: sort, sign: this.sorting.name === sort ? -this.sorting.sign : usual };
      }
      if (item) this.control("search").value = item;
      if (sort || item) this.filter();
    }

    // A slider runs from the least to the greatest value. Support and lift are skewed, so theirs are logarithmic.
    bound(name) {
      const values = this.data.figures[name];
      const [least, most, slider] = [Math.min(...values), Math.max(...values), this.control(name)];
      const along = slider.value / slider.max;
      const exact = name === "Confidence" ? least + along * (most - least) : least * (most / least) ** along;
      // Rounded down to the digits that are shown, so that the label is true.
      const step = name === "Lift" ? 0.01 : 10 ** Math.min(-3, Math.floor(Math.log10(exact)) - 1);
      const bound = Math.floor(exact / step + 1e-6) * step;
      slider.ariaValueText = slider.parentElement.querySelector("output").value = shown({ [name]: bound }, name);
      return bound - 1e-9;
    }

    // Each word or phrase between commas must be in some item. A whole name finds that item alone.
    searches() {
      const names = this.data.items.map((name) => name.toLowerCase());
      const typed = this.control("search").value.toLowerCase().trim();
      const terms = names.includes(typed) ? [typed] : typed.split(",").map((term) => term.trim()).filter(Boolean);
      const side = this.control("side").value;
      return terms.map((term) => {
        const isWhole = names.includes(term);
        const matches = names.map((name) => (isWhole ? name === term : name.includes(term)));
        return (rule) => (side !== "if" && matches[rule.consequent]) || (side !== "then" && rule.antecedent.some((item) => matches[item]));
      });
    }

    filter() {
      const tests = ["Support", "Confidence", "Lift"].map((name) => {
        const bound = this.bound(name);
        return (rule) => rule[name] >= bound;
      }).concat(this.searches());
      if (this.control("chance").checked) tests.push((rule) => rule["Adjusted p"] < this.data.alpha);
      const found = this.rules.filter((rule) => tests.every((test) => test(rule)));
      const rules = (this.passing = this.control("redundant").checked ? found.filter((rule) => !rule.Redundant) : found);
      const { name, sign } = this.sorting;
      const key = (rule) => rule[name] ?? (name === "Conviction" ? Infinity : -1);
      rules.sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));

      const hidden = found.length - rules.length;
      this.querySelector("[role=status]").textContent = `${count(rules.length)} of ${count(this.rules.length)} rules`
        + (hidden ? `, with ${count(hidden)} redundant hidden.` : ".")
        + (rules.length > MAX_ROWS ? ` The first ${MAX_ROWS} are listed${name === "id" ? ", those beyond chance first" : ""}.` : "")
        + (rules.length ? " Choose one to see its arithmetic." : "");
      const columns = [...this.querySelectorAll("[data-sort]")].map(({ dataset, parentElement }) => {
        parentElement.ariaSort = dataset.sort === name ? (sign > 0 ? "ascending" : "descending") : null;
        return dataset.sort;
      });
      this.querySelector("tbody").replaceChildren(...rules.slice(0, MAX_ROWS).map((rule) => html("tr", { "data-rule": rule.id, tabindex: 0 },
        ...columns.map((column) => html("td", typeof rule[column] === "string" ? { class: "text" } : {}, shown(rule, column))))));
      this.querySelector(".network").replaceChildren(...network(rules, this.data));
      this.choose(rules.includes(this.chosen) ? this.chosen : rules[0]);
      this.plot();
    }

    choose(rule) {
      this.chosen = rule;
      for (const mark of this.querySelectorAll("[data-rule]")) mark.classList.toggle("chosen", +mark.dataset.rule === rule?.id);
      this.querySelector(".one-rule").replaceChildren(...(rule ? workedRule(rule, this.data) : []));
    }

    // The plot is the slow part, so a drag draws it only once the slider rests.
    plot() {
      const chart = this.querySelector("chalk-chart");
      const describe = () => (chart.dataset.figure = JSON.stringify(scatter(this.passing, this.data)));
      if (!chart.dataset.figure) {
        chart.addEventListener("drawn", () => chart.on("plotly_click", ({ points }) => this.choose(this.rules[points[0].customdata])), { once: true });
        return describe();
      }
      clearTimeout(this.timer);
      this.timer = setTimeout(() => describe() && chart.draw(), 60);
    }
  });
}
