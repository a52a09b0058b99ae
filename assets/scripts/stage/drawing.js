// Lays out one panel of a Learn tab's picture, and turns its marks (see `marks.py`) into SVG shapes.
// A shape is [tag, attributes, text].
const drawPanel = (() => {
  const NAMED = {
    ink: "--bs-body-color", muted: "--muted", faint: "--rule", paper: "--surface",
    accent: "--accent", good: "--good", bad: "--bad",
  };
  const SYMBOLS = ["circle", "diamond", "square", "triangle"];
  const canvas = document.createElement("canvas"), ruler = document.createElement("canvas").getContext("2d");
  const drawn = new WeakMap(); // each mark's shapes, since most marks stay as they are through a film
  const formats = new Map(); // by notation; they are slow to make
  const round = (value) => Math.round(value * 10) / 10;
  const at = (values, index) => (Array.isArray(values) ? values[index] : values);
  const paint = (colour, palette) => (typeof colour === "number" ? palette[colour % palette.length] : `var(${NAMED[colour]})`);
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

  const ticksOf = ({ low, high, origin, unit, percent, whole, ticks }, most) => {
    if (ticks) return ticks;
    const [from, to] = [low, high].map((end) => origin + unit * end).sort((a, b) => a - b);
    const rough = (to - from) / Math.max(most, 2), power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max([1, 2, 5, 10].find((times) => times * power >= rough) * power, whole ? 1 : 0);
    const found = [];
    for (let count = Math.ceil(from / step - 1e-9); count * step <= to + step * 1e-9 && found.length < 30; count++) {
      const value = Number((count * step * (percent ? 100 : 1)).toPrecision(12)) + 0;
      const notation = step >= 1e5 ? "compact" : step < 1e-5 && value ? "scientific" : "standard";
      if (!formats.has(notation)) formats.set(notation, new Intl.NumberFormat("en", { maximumFractionDigits: 6, notation }));
      const text = formats.get(notation).format(value).replace("-", "−");
      found.push([(count * step - origin) / unit, text + (percent ? "%" : "")]);
    }
    return found;
  };

  const outlineOf = (symbol, x, y, r) => ({
    circle: () => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
    diamond: (d = 1.3 * r) => `M${x - d} ${y}l${d} ${-d} ${d} ${d} ${-d} ${d}z`,
    square: (d = 1.8 * r) => `M${x - d / 2} ${y - d / 2}h${d}v${d}h${-d}z`,
    triangle: (d = 1.25 * r) => `M${x} ${y - d}l${d} ${1.8 * d}h${-2 * d}z`,
  })[symbol]();

  class Drawing {
    shapes = [];
    labels = [];
    taken = []; // the boxes of the text so far
    omitted = []; // the labels that found no room

    constructor(panel, { width, height, em, family, palette, clip }) {
      Object.assign(this, { width, height, em, family, palette });
      this.layOut(panel);
      const { left, top, right, bottom } = this.box, spill = panel.bare ? 2 : 0;
      this.area = { x: left - spill, y: top - spill, width: right - left + 2 * spill, height: bottom - top + 2 * spill };
      if (!panel.bare) this.axes(panel);
      const where = JSON.stringify([this.box, panel.x, panel.y, em, clip]);
      for (const mark of panel.marks) {
        if (mark.kind === "Label") this.Label(mark);
        else if (drawn.get(mark)?.where === where) this.shapes.push(...drawn.get(mark).shapes);
        else {
          const start = this.shapes.length;
          this[mark.kind]?.(mark);
          const shapes = this.shapes.slice(start);
          for (const [, attributes] of shapes) attributes["clip-path"] = `url(#${clip})`;
          drawn.set(mark, { where, shapes });
        }
      }
      this.shapes.push(...this.labels);
    }

    layOut({ x, y, bare, square }) {
      const { width, height, em } = this;
      let [left, top, right, bottom] = [2, 2, width - 2, height - 2];
      if (!bare) {
        top = 0.5 * em;
        bottom -= (x.title ? 1.35 * em : 0) + (x.ticks?.length === 0 ? 0 : 1.4 * em);
        const names = ticksOf(y, (bottom - top) / (2.6 * em)).map(([, text]) => this.widthOf(text));
        this.gutter = names.length ? Math.min(Math.max(2.4 * em, ...names), 0.4 * width) : 0;
        left = this.gutter + (y.title ? 1.8 : 0.5) * em;
        right -= 0.6 * em;
      }
      if (square) {
        const [across, up] = [x, y].map(({ low, high }) => Math.abs(high - low));
        const scale = Math.min((right - left) / across, (bottom - top) / up);
        const spare = (right - left - scale * across) / 2;
        [left, right, bottom] = [left + spare, right - spare, top + scale * up];
      }
      this.box = { left, top, right, bottom };
      this.x = (value) => round(left + ((value - x.low) / (x.high - x.low)) * (right - left));
      this.y = (value) => round(bottom - ((value - y.low) / (y.high - y.low)) * (bottom - top));
      const along = ({ low, high }, share) => Number((low + Math.min(Math.max(share, 0), 1) * (high - low)).toFixed(4));
      this.invert = (px, py) => [along(x, (px - left) / (right - left)), along(y, (bottom - py) / (bottom - top))];
    }

    axes({ x, y }) {
      const { em, box: { left, top, right, bottom } } = this, colour = "muted";
      const across = ticksOf(x, (right - left) / (4 * em)), up = ticksOf(y, (bottom - top) / (2.6 * em));
      const lines = [
        ...(x.ticks ? [] : across).map(([value]) => `M${this.x(value)} ${top}V${bottom}`),
        ...(y.ticks ? [] : up).map(([value]) => `M${left} ${this.y(value)}H${right}`),
      ];
      const stroke = this.paint("faint");
      this.shapes.push(["path", { d: lines.join(""), stroke, opacity: 0.6 }], ["rect", { ...this.area, stroke, fill: "none" }]);
      for (const [value, text] of across) this.text(this.x(value), bottom, { text, colour, side: "below" });
      for (const [value, text] of up) this.text(left, Math.min(this.y(value), bottom - 0.4 * em), { text, colour, side: "left" }, this.gutter);
      if (x.title) this.text((left + right) / 2, bottom + (across.length ? 1.35 * em : 0), { text: x.title, colour, side: "below" });
      const transform = `translate(${left - this.gutter - 0.85 * em} ${(top + bottom) / 2}) rotate(-90)`;
      const title = this.shortened(y.title, this.height - em);
      if (title) this.labels.push(["text", { transform, fill: this.paint(colour), "text-anchor": "middle" }, title]);
    }

    paint(colour) { return paint(colour, this.palette); }

    widthOf(text, bold) {
      ruler.font = `${bold ? 650 : 400} ${this.em}px ${this.family}`;
      return ruler.measureText(text).width;
    }

    shortened(text, room, bold) {
      if (this.widthOf(text, bold) <= room + 0.5) return text;
      const letters = [...text].slice(0, 120);
      while (letters.length && this.widthOf(`${letters.join("")}…`, bold) > room) letters.pop();
      this.omitted.push(text);
      return letters.length > 2 ? `${letters.join("")}…` : "";
    }

    text(x, y, { text, colour, side, bold, backed, opacity = 1 }, room = this.width) {
      const { em } = this, lines = text.split("\n").map((line) => this.shortened(line, room, bold));
      const width = Math.max(...lines.map((line) => this.widthOf(line, bold))), height = 1.15 * em * lines.length;
      const within = (start, size, most) => Math.min(Math.max(start, 0), most - size);
      const left = within(x + ({ left: -width - 0.35 * em, right: 0.35 * em }[side] ?? -width / 2), width, this.width);
      const top = within(y + ({ above: -height - 0.25 * em, below: 0.2 * em }[side] ?? -height / 2), height, this.height);
      const box = { left: left - 1, top: top + 1, right: left + width + 1, bottom: top + height - 1 };
      if (this.taken.some((other) => overlap(box, other))) return this.omitted.push(text);
      this.taken.push(box);
      if (backed) this.labels.push(["rect", { x: left - 2, y: top, width: width + 4, height, rx: 3, fill: this.paint("paper"), opacity: 0.9 }]);
      // The palette's colours are too pale for letters.
      const fill = typeof colour === "number" ? `color-mix(in srgb, ${this.paint(colour)} 65%, var(${NAMED.ink}))` : this.paint(colour);
      const [anchor, along] = { left: ["end", 1], right: ["start", 0] }[side] ?? ["middle", 0.5];
      const style = { fill, opacity, x: left + along * width, "text-anchor": anchor, "font-weight": bold ? 650 : 400 };
      lines.forEach((line, row) => this.labels.push(["text", { ...style, y: top + (1.15 * row + 0.92) * em }, line]));
    }

    // Draws the items of a mark, with one path for each look that they have.
    paths(mark, columns, draw) {
      const count = columns.map((name) => mark[name]).find(Array.isArray)?.length ?? 1, byLook = new Map();
      for (let index = 0; index < count; index++) {
        const values = columns.map((name) => at(mark[name], index));
        if (!values.every(Number.isFinite)) continue;
        const pixels = values.map((value, place) => (place % 2 ? this.y(value) : this.x(value)));
        const [d, look] = draw((name) => at(mark[name], index), ...pixels), key = JSON.stringify(look);
        byLook.set(key, { ...look, d: (byLook.get(key)?.d ?? "") + d });
      }
      for (const attributes of byLook.values()) this.shapes.push(["path", attributes]);
    }

    stroke(colour, width, opacity, dashed) {
      const dashes = dashed ? { "stroke-dasharray": `${0.45 * this.em} ${0.4 * this.em}` } : {};
      return { fill: "none", stroke: this.paint(colour), "stroke-width": round((width * this.em) / 13), opacity, ...dashes };
    }

    outline({ x, y }) {
      const points = (Array.isArray(x) ? x : y).map((_, index) => [at(x, index), at(y, index)]);
      const isKnown = (point) => point?.every(Number.isFinite);
      return points
        .map((point, index) => (isKnown(point) ? `${isKnown(points[index - 1]) ? "L" : "M"}${this.x(point[0])} ${this.y(point[1])}` : ""))
        .join("");
    }

    Dots(mark) {
      const unit = Math.min(0.34 * this.em, Math.max(this.area.width, this.area.height) / 75);
      this.paths(mark, ["x", "y"], (own, x, y) => {
        const colour = own("colour"), symbol = mark.symbol ?? SYMBOLS[colour % 4] ?? "circle";
        const filled = { ...this.stroke("paper", 1.2, own("opacity")), fill: this.paint(colour), "paint-order": "stroke" };
        return [outlineOf(symbol, x, y, round(unit * own("size"))), own("hollow") ? this.stroke(colour, 1.4, own("opacity")) : filled];
      });
    }

    Polyline(mark) {
      this.shapes.push(["path", { d: this.outline(mark), ...this.stroke(mark.colour, mark.width, mark.opacity, mark.dashed) }]);
    }

    Area(mark) {
      this.shapes.push(["path", { d: this.outline(mark), fill: this.paint(mark.colour), opacity: mark.opacity }]);
    }

    Segments(mark) {
      this.paths(mark, ["x0", "y0", "x1", "y1"], (own, x0, y0, x1, y1) => {
        const angle = Math.atan2(y0 - y1, x0 - x1), size = Math.min(0.65 * this.em, Math.hypot(x1 - x0, y1 - y0));
        const barb = (turn) => `${x1 + size * Math.cos(angle + turn)} ${y1 + size * Math.sin(angle + turn)}`;
        const head = mark.arrow ? `M${barb(0.45)}L${x1} ${y1}L${barb(-0.45)}` : "";
        return [`M${x0} ${y0}L${x1} ${y1}${head}`, this.stroke(own("colour"), own("width"), own("opacity"), mark.dashed)];
      });
    }

    Boxes(mark) {
      this.paths(mark, ["x0", "y0", "x1", "y1"], (own, x0, y0, x1, y1) => {
        const [left, right, top, bottom] = [Math.min(x0, x1), Math.max(x0, x1), Math.min(y0, y1), Math.max(y0, y1)];
        const edge = mark.outline === undefined ? {} : this.stroke(mark.outline, 1, 1);
        return [`M${left} ${top}H${right}V${bottom}H${left}z`, { ...edge, fill: this.paint(own("colour")), "fill-opacity": own("opacity") }];
      });
    }

    Label(mark) {
      const room = mark.room && Math.abs(this.x(mark.room) - this.x(0));
      if (mark.text) this.text(this.x(mark.x), this.y(mark.y), mark, room);
    }

    Shading({ values, rows, categories, x0, y0, x1, y1, opacity }) {
      const levels = Int8Array.from(atob(values), (letter) => letter.charCodeAt(0)), columns = levels.length / rows;
      const colours = this.palette.map((hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)));
      const image = new ImageData(columns, rows);
      levels.forEach((level, index) => {
        const start = 4 * ((rows - 1 - Math.floor(index / columns)) * columns + (index % columns));
        image.data.set(colours[categories ? level % colours.length : Number(level > 0)], start);
        image.data[start + 3] = categories ? 255 : 2 * Math.abs(level);
      });
      Object.assign(canvas, { width: columns, height: rows }).getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
      const place = { x: this.x(x0), y: this.y(y1), width: this.x(x1) - this.x(x0), height: this.y(y0) - this.y(y1) };
      this.shapes.push(["image", { ...place, href: canvas.toDataURL(), preserveAspectRatio: "none", opacity }]);
    }
  }

  return Object.assign((...given) => new Drawing(...given), { paint });
})();
