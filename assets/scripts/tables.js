// A table's buttons. Copy gives it as shown, for a document; the CSV has every row and digit.

// A cell's words, without those of its buttons.
function cellText(node) {
  if (!(node instanceof Element)) return node.textContent.trim();
  if (node.matches(".tools, .btn, svg")) return "";
  const joint = node.querySelector(":scope > :is(.condition, .finding)") ? "; " : " ";
  const text = [...node.childNodes].map(cellText).filter(Boolean).join(joint);
  return text && node.matches("small") ? `(${text})` : text;
}

// A table as a grid. Each place holds the cell that covers it, and how far it is from that cell's corner.
function tableGrid(table) {
  const grid = [];
  for (const [place, row] of [...table.rows].entries()) {
    grid[place] ??= [];
    for (const cell of row.cells) {
      let column = 0;
      while (grid[place][column]) column++;
      for (let down = 0; down < cell.rowSpan; down++) {
        for (let along = 0; along < cell.colSpan; along++) (grid[place + down] ??= [])[column + along] = { cell, down, along };
      }
    }
  }
  return grid;
}

{
  const FORMULA = /^(?=\s*[=+\-@]|[\t\r])/; // how a spreadsheet's formulas begin
  const NUMBER = /^[+\-]?[\d,.]+(e[+\-]\d+)?%?( ±.*)?$/;
  const quoted = (text) => `"${text.replace(FORMULA, "'").replaceAll('"', '""')}"`;

  const asCsv = (rows) => rows
    .map((row) => row.map((value) => (typeof value === "string" ? quoted(value) : value ?? "")).join(","))
    .join("\r\n");

  // The table without the page's classes, as HTML for a word processor and as lines of text.
  const asShown = (table) => {
    const copy = Object.assign(document.createElement("table"), { border: 1, cellPadding: 4 });
    copy.style.borderCollapse = "collapse";
    const lines = tableGrid(table).map((row) => {
      const line = copy.insertRow();
      return row.map(({ cell, down, along }) => {
        if (down || along) return "";
        const text = cellText(cell), isNumber = NUMBER.test(text);
        const own = line.appendChild(document.createElement(cell.tagName));
        Object.assign(own, { colSpan: cell.colSpan, rowSpan: cell.rowSpan, align: cell.matches(".text") ? "left" : "right" });
        own.textContent = isNumber ? text : text.replace(FORMULA, "\u200b"); // unseen, unlike an apostrophe
        return isNumber || !/^\s*[=+\-@]|["\t\r\n]/.test(text) ? text : quoted(text);
      }).join("\t");
    });
    return { "text/html": `<meta charset="utf-8">${copy.outerHTML}`, "text/plain": lines.join("\r\n") };
  };

  // The clipboard API is absent over plain HTTP, which is how a class connects.
  // Safari lets the older command copy only while some text is selected.
  const copyToClipboard = (flavours, button) => {
    const box = Object.assign(document.createElement("textarea"), { value: flavours["text/plain"], readOnly: true });
    box.className = "visually-hidden";
    box.oncopy = (event) => {
      for (const [type, content] of Object.entries(flavours)) event.clipboardData.setData(type, content);
      event.preventDefault();
    };
    button.after(box);
    box.focus({ preventScroll: true });
    box.setSelectionRange(0, box.value.length);
    const isCopied = document.execCommand("copy");
    box.remove();
    button.focus({ preventScroll: true });
    return isCopied;
  };

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-table], [data-copy]");
    if (button?.matches("[data-table=copy], [data-copy]")) {
      const code = button.parentElement.querySelector(":scope > pre");
      const flavours = code ? { "text/plain": code.textContent } : asShown(button.closest(".block").querySelector("table"));
      const isCopied = copyToClipboard(flavours, button);
      button.firstChild.className = `bi bi-${isCopied ? "check2" : "x-lg"}`;
      setTimeout(() => (button.firstChild.className = "bi bi-copy"), 1200);
    } else if (button) {
      const { title, rows } = button.parentElement.dataset;
      saveFile(`${title}.csv`, new Blob(["\ufeff", asCsv(JSON.parse(rows))], { type: "text/csv" }));
    }
  });
}
