// "Add to my report": reads a card as a table, as text or as a picture, and sends that to the server.
{
  const SHARPNESS = 3, POINTS_IN_A_REM = 10.5; // so a picture has about 300 dots an inch on paper
  const PATIENCE = 15_000, LONGEST_ALT = 600;
  const LINK = { namespace: "dash_core_components", type: "Link", props: { href: "/report", children: "Open My report" } };
  const nextFrame = () => new Promise(requestAnimationFrame);
  const texts = (elements) => [...elements].map(({ textContent }) => textContent.trim()).filter(Boolean);

  const forPaper = (note) => note.replace(/(^|\. )(Click|Hover|Drag|Choose one|A button|The download) [^.]*\./g, "$1").trim();

  // A card that holds models in columns comes from them all.
  const originsOf = (card) => {
    const stage = card.querySelector("chalk-picture"), inner = [...card.querySelectorAll("[data-origins]")];
    if (stage) {
      const { source } = stage.film, { own } = stage.scene.settings, model = `as drawn in “${document.querySelector("h1").textContent}”`;
      return [own ? { data: own.name, model, rows: source } : { data: source, model }];
    }
    return (inner.length ? inner : [card.closest("[data-origins]")]).flatMap(({ dataset }) => JSON.parse(dataset.origins));
  };

  const asTable = (table) => {
    const grid = tableGrid(table), head = table.tHead?.rows.length ?? 0;
    const width = Math.max(...grid.slice(0, head || undefined).map(({ length }) => length));
    const textAt = (place) => (place && !place.down && !place.along ? cellText(place.cell) : "");
    // A column of thumbnails or buttons has no words to keep.
    const body = grid.length > head ? grid.slice(head) : grid;
    const columns = [...Array(width).keys()].filter((at) => body.some((row) => textAt(row[at])));
    const rows = grid.map((row) => columns.map((at, index) => {
      const { cell, down } = row[at] ?? {};
      if (!cell) return {};
      if (row[columns[index - 1]]?.cell === cell) return { joined: true };
      const shade = cell.matches(".shaded") ? Number(cell.style.getPropertyValue("--share")) : 0;
      return { text: down ? "" : cellText(cell), left: cell.matches(".text"), bold: cell.matches(".best, .tied > *"), shade };
    }));
    // The rows are named by their header cells, or else by the words that they start with.
    const cells = columns.map((at) => body[0][at]?.cell);
    const names = cells.findLastIndex((cell) => cell?.matches("th")) + 1 || cells.findIndex((cell) => !cell?.matches(".text"));
    return { kind: "table", rows, head_rows: head, head_columns: Math.max(names, 1) };
  };

  // A chart is drawn afresh, with the zoom and the hidden lines that the user has chosen.
  const redrawChart = (copy, { layout, data }) => {
    const figure = JSON.parse(copy.dataset.figure);
    for (const axis of ["xaxis", "yaxis"]) {
      if (layout?.[axis].autorange === false) Object.assign(figure.layout[axis], { range: layout[axis].range, autorange: false });
    }
    figure.data.forEach((trace, index) => data?.[index].visible === "legendonly" && (trace.visible = false));
    copy.dataset.figure = JSON.stringify(figure);
    copy.replaceChildren();
    return new Promise((resolve) => copy.addEventListener("drawn", resolve));
  };

  // For someone who cannot see it: a chart's axes and lines, or a diagram's words.
  const describe = (card) => {
    const axis = (name) => {
      const ticks = texts(card.querySelectorAll(`.${name}tick`)), title = card.querySelector(`.${name}title`)?.textContent;
      return [title, ticks.length && `from ${ticks[0]} to ${ticks.at(-1)}`].filter(Boolean).join(", ") || "no scale";
    };
    for (const gap of card.querySelectorAll("wbr")) gap.remove();
    card.normalize();
    const words = [], walker = document.createTreeWalker(card, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (walker.currentNode.parentElement.checkVisibility?.() ?? true) words.push(walker.currentNode);
    const lines = texts(card.querySelectorAll(".legendtext")).join("; ");
    const all = card.querySelector(":scope > chalk-chart")
      ? `A chart. Across: ${axis("x")}. Up: ${axis("y")}.${lines && ` It shows: ${lines}.`}`
      : `A diagram that reads: ${texts(words).join("; ")}`;
    return all.length > LONGEST_ALT ? `${all.slice(0, LONGEST_ALT)}…` : all;
  };

  // The picture is taken of a copy, laid out on a light sheet as wide as a page, whatever the screen.
  const asPicture = async (card, title) => {
    const sheet = Object.assign(document.createElement("div"), { className: "snapshot-sheet rule-plots", inert: true });
    const copy = sheet.appendChild(card.cloneNode(true)), charts = card.querySelectorAll("chalk-chart");
    sheet.dataset.bsTheme = "light";
    copy.classList.remove("full");
    copy.firstElementChild.replaceChildren(); // the title and the notes go beside it, as real text
    for (const part of copy.querySelectorAll(":scope > .note, .stage-controls, chalk-panel")) part.remove();
    for (const note of copy.querySelectorAll(".note")) note.textContent = forPaper(note.textContent);
    for (const tree of copy.querySelectorAll("chalk-tree")) delete tree.dataset.unfolds; // its branches stay as they are
    const drawn = [...copy.querySelectorAll("chalk-chart")].map((chart, index) => redrawChart(chart, charts[index]));
    document.body.append(sheet);
    try {
      const stage = card.querySelector("chalk-picture"), still = copy.querySelector("chalk-picture");
      if (still) Object.assign(still, { film: stage.film }).show(stage.frame);
      await Promise.race([Promise.all(drawn), new Promise((_, fail) => setTimeout(fail, PATIENCE, new Error("The chart could not be drawn. Try again.")))]);
      await nextFrame().then(nextFrame); // a diagram is laid out once it has been given its size
      const svg = cardPictures.asSvg(copy, title), rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
      const alt = `${title}. ${describe(copy)}`, width = (svg.width / rem) * POINTS_IN_A_REM;
      const reader = new FileReader();
      reader.readAsDataURL(await cardPictures.asPng(svg, (SHARPNESS * 14.5) / rem));
      await new Promise((resolve) => (reader.onload = resolve));
      return { kind: "picture", png: reader.result.split(",")[1], width, alt };
    } finally {
      sheet.remove();
    }
  };

  const ofCard = async (card) => {
    if (card.querySelector("chalk-picture")?.isCurrent === false) throw new Error("The picture has not been drawn yet. Add it once it has.");
    const title = card.querySelector(":scope > figcaption > span")?.textContent ?? "";
    const note = texts(card.querySelectorAll(":scope > .note, .rule-count [role=status], chalk-picture > .caption > span")).join(" ");
    const table = card.querySelector(":scope > table, :scope > .table-scroll > table, chalk-rules > .table-scroll > table");
    const words = card.querySelector(":scope > :is(pre, p:not(.note)):last-child");
    const about = { title, note: forPaper(note), origins: originsOf(card) };
    if (table) return { ...about, ...asTable(table) };
    if (words) return { ...about, kind: "text", text: words.textContent, code: words.matches("pre") };
    return { ...about, ...(await asPicture(card, title)) };
  };

  const ofSummary = (tools) => {
    const table = tools.querySelector("template").content.querySelector("table"), origins = originsOf(tools);
    const readings = tools.parentElement.querySelector(":scope > .readings")?.textContent ?? "";
    return table ? { title: "Headline figures", note: forPaper(readings), origins, ...asTable(table) } : { kind: "text", text: readings, origins };
  };

  document.addEventListener("click", async ({ target, detail: clicks }) => {
    const button = target.closest(".add-to-report");
    if (!button || button.ariaBusy || clicks > 1) return;
    const icon = button.firstChild, summary = button.closest(".summary");
    button.ariaBusy = "true";
    try {
      const snapshot = summary ? ofSummary(summary) : await ofCard(button.closest(".block"));
      const { is_new: isNew } = await myReport.post("snapshots", snapshot);
      myReport.tell([`${snapshot.title ? `“${snapshot.title}”` : "The text"} ${isNew ? "was added to your report" : "is in your report already"}. `, structuredClone(LINK)]);
      icon.className = "bi bi-journal-check";
      setTimeout(() => (icon.className = "bi bi-journal-plus"), 2000);
    } catch (error) {
      myReport.complain(error);
    } finally {
      button.ariaBusy = null;
    }
  });
}
