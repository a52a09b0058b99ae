// Saves a card as SVG or PNG. Its HTML is redrawn as plain shapes and text, which any editor can open.
{
  const NS = "http://www.w3.org/2000/svg";
  const MARGIN = 12, MAX_PIXELS = 16e6, MAX_SIDE = 16_000; // the most that every browser's canvas holds
  const SKIPPED = ".tools, .table-tools, .stage-controls, .bi, .visually-hidden, .modebar-container, .draglayer, .hoverlayer";
  const STYLES = [
    "fill-opacity", "stroke-opacity", "stroke-width", "stroke-dasharray", "opacity", "text-anchor",
    "font-family", "font-size", "font-weight",
  ];
  const probe = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

  const make = (tag, attributes, ...children) => {
    const element = document.createElementNS(NS, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };

  // Any CSS colour as the hex code and opacity that older programs understand.
  const paint = (name, colour, opacity = 1) => {
    if (colour === "none" || colour.startsWith("url")) return { [name]: colour };
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = colour;
    probe.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = probe.getImageData(0, 0, 1, 1).data;
    const hex = `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
    return alpha ? { [name]: hex, [`${name}-opacity`]: (opacity * alpha) / 255 } : { [name]: "none" };
  };

  class Drawing {
    shapes = [];
    last = []; // what lies over the rest
    right = -Infinity;
    bottom = -Infinity;

    constructor(card) {
      for (const child of card.children) this.element(child);
      for (const draw of this.last) draw();
    }

    add(shape, { right, bottom }) {
      this.shapes.push(shape);
      this.right = Math.max(this.right, right);
      this.bottom = Math.max(this.bottom, bottom);
    }

    element(element) {
      const style = getComputedStyle(element);
      if (style.display === "none" || element.matches(SKIPPED)) return;
      if (element instanceof SVGSVGElement) return this.svg(element);
      const box = element.getBoundingClientRect();
      this.box(box, style);
      this.pseudoElement(element, "::before", box);
      for (const node of element.matches("details:not([open])") ? [element.firstElementChild] : element.childNodes) {
        if (node instanceof Element) this.element(node);
        else if (node instanceof Text) this.text(node, style, box);
      }
      this.last.push(() => this.pseudoElement(element, "::after", box));
    }

    box(box, style) {
      const { x, y, width, height } = box, fill = paint("fill", style.backgroundColor);
      const rx = Math.min(parseFloat(style.borderTopLeftRadius), width / 2, height / 2);
      const sides = { Top: [x, y, width, 0], Bottom: [x, y + height, width, 0], Left: [x, y, 0, height], Right: [x + width, y, 0, height] };
      const drawn = Object.keys(sides).filter((side) => parseFloat(style[`border${side}Width`]));
      const stroke = (side) => ({ ...paint("stroke", style[`border${side}Color`]), "stroke-width": parseFloat(style[`border${side}Width`]) });
      const outline = drawn.length === 4 ? stroke("Top") : {};
      if (fill.fill !== "none" || drawn.length === 4) this.add(make("rect", { x, y, width, height, rx, ...fill, ...outline }), box);
      for (const side of drawn.length === 4 ? [] : drawn) {
        const [left, top, across, down] = sides[side];
        this.add(make("path", { d: `M${left} ${top}l${across} ${down}`, ...stroke(side) }), box);
      }
    }

    // A tree's branches and its folded nodes' signs are placed by CSS; a key's dot starts its line; a knob's is in its middle.
    pseudoElement(element, which, parent) {
      const style = getComputedStyle(element, which);
      if (style.content === "none" || style.display === "none") return;
      const [left, top, width, height] = ["left", "top", "width", "height"].map((name) => parseFloat(style[name]) || 0);
      const line = Math.min(parent.height, parseFloat(style.lineHeight));
      const box = new DOMRect(parent.x + left, parent.y + (style.position === "absolute" ? top : (line - height) / 2), width, height);
      if (element.matches(".knob")) Object.assign(box, { x: parent.x + (parent.width - width) / 2, y: parent.y + (parent.height - height) / 2 });
      this.box(box, style);
      const sign = style.content.match(/^"(\P{Co})"$/u)?.[1]; // not an icon, whose font is not saved
      if (sign) this.line(sign, box, style);
    }

    text(node, style, parent) {
      const range = new Range(), lines = [];
      for (const { 0: letter, index } of node.data.matchAll(/[^\p{Cc}\ufffe\uffff]/gu)) {
        range.setStart(node, index);
        range.setEnd(node, index + letter.length);
        const box = [...range.getClientRects()].findLast(({ width }) => width), last = lines.at(-1);
        // Firefox rounds a last letter to a little past its parent.
        if (!box || (style.textOverflow === "ellipsis" && box.right > parent.right + 1)) continue;
        if (last && Math.abs(last.box.y - box.y) < box.height / 2) {
          last.text += letter;
          last.box.width = box.right - last.box.x;
        } else lines.push({ text: letter, box: DOMRect.fromRect(box) });
      }
      for (const { text, box } of lines) this.line(text, box, style);
    }

    // Centred, so that another computer's font spills to both sides alike.
    line(text, box, style) {
      const size = parseFloat(style.fontSize);
      const font = { "font-family": style.fontFamily, "font-size": size, "font-weight": style.fontWeight > 500 ? "bold" : "normal" };
      const place = { x: box.x + box.width / 2, y: box.y + box.height / 2 + 0.35 * size, "text-anchor": "middle" };
      if (text.trim()) this.add(make("text", { ...place, ...font, ...paint("fill", style.color), style: "white-space:pre" }, text), box);
    }

    svg(original) {
      const copy = original.cloneNode(true), copies = copy.querySelectorAll("*");
      original.querySelectorAll("*").forEach((part, index) => {
        const style = getComputedStyle(part), own = copies[index];
        if (part.matches(SKIPPED) || style.display === "none") return own.remove();
        const styles = Object.fromEntries(STYLES.map((name) => [name, style.getPropertyValue(name)]));
        for (const name of ["fill", "stroke"]) Object.assign(styles, paint(name, style[name], styles[`${name}-opacity`]));
        for (const { name, value } of [...own.attributes]) {
          if (/^(class|style|data-.*)$/.test(name)) own.removeAttribute(name);
          else if (value.endsWith("%") && part[name]?.baseVal?.value !== undefined) styles[name] = part[name].baseVal.value;
        }
        if (part.matches("image")) styles.style = `image-rendering:${style.imageRendering}`;
        if (part.matches("stop")) Object.assign(styles, { "stop-color": style.stopColor, "stop-opacity": style.stopOpacity });
        for (const [name, value] of Object.entries(styles)) own.setAttribute(name, value);
      });
      const box = original.getBoundingClientRect(), { a, b, c, d, e, f } = original.getScreenCTM();
      const paper = paint("fill", getComputedStyle(original).backgroundColor);
      this.add(make("rect", { x: box.x, y: box.y, width: box.width, height: box.height, ...paper }), box);
      this.add(make("g", { transform: `matrix(${[a, b, c, d, e, f]})` }, ...copy.children), box);
    }
  }

  const asSvg = (card, title) => {
    card.classList.add("saving"); // which unrolls whatever scrolls
    const { shapes, right, bottom } = new Drawing(card), corner = card.firstElementChild.getBoundingClientRect();
    const [x, y] = [corner.x - MARGIN, corner.y - MARGIN];
    card.classList.remove("saving");
    const [width, height] = [right - x + MARGIN, bottom - y + MARGIN].map(Math.ceil);
    const paper = make("rect", { width, height, ...paint("fill", getComputedStyle(card).getPropertyValue("--surface")) });
    const moved = make("g", { transform: `translate(${-x} ${-y})` });
    for (const shape of shapes) moved.append(shape);
    const svg = make("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, make("title", {}, title), paper, moved);
    const text = new XMLSerializer().serializeToString(svg).replace(/[\0-\x08\v\f\x0e-\x1f]/g, ""); // XML forbids these
    return { blob: new Blob([text], { type: "image/svg+xml" }), width, height };
  };

  const asPng = async ({ blob, width, height }, sharpness = 2) => {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
    await image.decode();
    const scale = Math.min(sharpness, Math.sqrt(MAX_PIXELS / width / height), MAX_SIDE / Math.max(width, height));
    const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    return new Promise((resolve) => canvas.toBlob(resolve));
  };

  window.cardPictures = { asSvg, asPng }; // for `snapshots.js`

  document.addEventListener("click", async ({ target }) => {
    const kind = target.closest("[data-save]")?.dataset.save.toLowerCase();
    if (!kind) return;
    const card = target.closest(".block"), title = card.querySelector("figcaption > span").textContent || "Chalkfit";
    const svg = asSvg(card, title);
    saveFile(`${title}.${kind}`, kind === "png" ? await asPng(svg) : svg.blob);
  });
}
