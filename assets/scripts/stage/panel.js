// One panel of a picture. It draws itself, and turns the pointer and the keys into two events:
// "set", with options of the play, and "edit", with a change to its points.
{
  const SVG = "http://www.w3.org/2000/svg";
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const REACH = 22, SPACING = 16, PRESSES = 50; // pixels, pixels, and key presses across the panel
  const sized = new ResizeObserver((entries) => entries.forEach(({ target }) => target.parentElement?.measure()));
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let made = 0;

  // Changes only what differs, so that an image does not flicker and a button keeps the focus.
  const patch = (parent, shapes, create) => {
    shapes.forEach(([tag, attributes, text = ""], index) => {
      let element = parent.children[index];
      if (element?.localName !== tag) {
        const former = element;
        element = Object.assign(create(tag), { drawn: {} });
        if (former) former.replaceWith(element);
        else parent.append(element);
      }
      for (const name in element.drawn) if (!(name in attributes)) element.removeAttribute(name);
      for (const [name, value] of Object.entries(attributes)) if (element.drawn[name] !== value) element.setAttribute(name, value);
      if (element.textContent !== text) element.textContent = text;
      element.drawn = attributes;
    });
    while (parent.children.length > shapes.length) parent.lastChild.remove();
  };

  customElements.define("chalk-panel", class extends HTMLElement {
    clip = `panel-${++made}`;
    pointer = null; // in pixels, where the keys or a drag have reached
    grip = null; // what is held: { handle }, { point } or { brush }

    connectedCallback() {
      this.innerHTML = `<header></header><div class="plot"><svg role="img"><clipPath id="${this.clip}"><rect/></clipPath><g/></svg><div></div><i class="pointer" hidden></i></div>`;
      [this.header, this.plot] = this.children;
      [this.svg, this.buttons, this.ring] = this.plot.children;
      sized.observe(this.plot);
      this.plot.onpointerdown = (event) => this.press(event);
      this.plot.onpointermove = (event) => this.plot.hasPointerCapture(event.pointerId) && this.drag(this.placeOf(event));
      this.plot.onlostpointercapture = () => this.release();
      this.plot.addEventListener("focusout", () => this.release());
      this.plot.addEventListener("touchstart", (event) => this.grip && event.preventDefault(), { passive: false });
      this.plot.onkeydown = (event) => this.key(event);
      this.buttons.onclick = ({ target }) => this.markOf(target)?.sets && this.tell("set", this.markOf(target).sets);
    }

    disconnectedCallback() { sized.unobserve(this.plot); }
    get picture() { return this.closest("chalk-picture"); }
    get canEdit() { return this.panel.editable && !this.picture.isStill; }
    tell(type, detail) { this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true })); }
    markOf(button) { return this.controls[[...this.buttons.children].indexOf(button)]; }

    show(panel) {
      this.panel = panel;
      const keys = Object.entries(panel.legend).map(([name, colour]) => ["span", { class: "key", style: `--colour:${this.paint(colour)}` }, name]);
      patch(this.header, [["b", {}, panel.title], ...(panel.note ? [["span", {}, panel.note]] : []), ...keys], make);
      this.svg.ariaLabel = [panel.title, ...panel.marks.filter(({ kind }) => kind === "Label").map(({ text }) => text)].join(". ");
      this.classList.toggle("square", Boolean(panel.square));
      if (this.canEdit) Object.assign(this.plot, { tabIndex: 0, role: "application", ariaLabel: `${panel.title}. ${this.picture.dataset.keys}` });
      else for (const name of ["tabindex", "role", "aria-label"]) this.plot.removeAttribute(name);
      this.draw();
    }

    paint(colour) { return drawPanel.paint(colour, this.picture.palette); }

    // Only on a change of size, since measuring makes the browser lay the page out.
    measure() {
      const { clientWidth: width, clientHeight: height } = this.plot, { fontSize, fontFamily: family } = getComputedStyle(this.svg);
      this.look = { width, height, em: parseFloat(fontSize), family, palette: this.picture.palette, clip: this.clip };
      this.draw();
    }

    draw() {
      if (!this.panel || !(this.look?.width > 40 && this.look.height > 30)) return;
      const { shapes, area, x, y } = (this.drawing = drawPanel(this.panel, this.look));
      for (const [name, value] of Object.entries(area)) this.svg.firstChild.firstChild.setAttribute(name, value);
      patch(this.svg.lastChild, shapes, (tag) => document.createElementNS(SVG, tag));

      const { left, top, right, bottom } = this.drawing.box, within = (value, low, high) => Math.min(Math.max(value, low), high);
      this.controls = this.picture.isStill ? [] : this.panel.marks.filter(({ kind }) => kind === "Handle" || kind === "Hotspot");
      patch(this.buttons, this.controls.map((mark) => {
        if (mark.kind === "Hotspot") {
          const [across, down] = [[x(mark.x0), x(mark.x1)], [y(mark.y0), y(mark.y1)]].map((ends) => ends.sort((a, b) => a - b));
          const style = `left:${across[0]}px;top:${down[0]}px;width:${across[1] - across[0]}px;height:${down[1] - down[0]}px`;
          return ["button", { type: "button", class: "hotspot", title: mark.name, "aria-label": mark.name, style }];
        }
        const way = mark.sets_x && mark.sets_y ? "both" : mark.sets_x ? "across" : "up";
        const style = `left:${within(x(mark.x), left, right)}px;top:${within(y(mark.y), top, bottom)}px;--colour:${this.paint(mark.colour)}`;
        return ["button", { type: "button", class: `knob ${way}`, title: mark.name, "aria-label": `${mark.name}. Move it with the arrow keys.`, style }];
      }), make);
    }

    placeOf({ clientX, clientY }) {
      const { left, top } = this.plot.getBoundingClientRect();
      return [clientX - left, clientY - top];
    }

    nearest(places, [px, py], reach) {
      const distances = places.map(([x, y]) => Math.hypot(this.drawing.x(x) - px, this.drawing.y(y) - py));
      const least = Math.min(...distances);
      return least <= reach && places.length ? distances.indexOf(least) : null;
    }

    // What a press at this place takes hold of, if anything.
    gripAt(place, target, reach) {
      const mark = this.markOf(target), knobs = this.controls.filter(({ kind }) => kind === "Handle");
      if (mark?.kind === "Hotspot") return null;
      // Knobs may overlap, and the one on top need not be the one that was meant.
      if (mark) return { handle: knobs[this.nearest(knobs.map(({ x, y }) => [x, y]), place, REACH)] ?? mark };
      if (!this.canEdit) return null;
      if (this.picture.tool !== "move") return { brush: this.picture.tool };
      const point = this.nearest(this.picture.points, place, reach);
      return point === null ? null : { point };
    }

    press(event) {
      const place = this.placeOf(event);
      if (event.button || !event.isPrimary || !this.drawing || !(this.grip = this.gripAt(place, event.target, REACH))) return;
      event.preventDefault(); // which leaves the arrow keys to the steps
      this.plot.setPointerCapture(event.pointerId);
      if (this.grip.brush) this.drag(place);
    }

    drag(place) {
      const { handle, point, brush, last } = this.grip ?? {}, [x, y] = this.drawing.invert(...place);
      this.pointAt(place);
      if (handle) {
        const moved = [[handle.sets_x, x], [handle.sets_y, y]].filter(([option]) => option);
        this.tell("set", Object.fromEntries(moved));
      } else if (point !== undefined) this.tell("edit", { move: point, x, y });
      else if (brush === "erase") {
        const found = this.nearest(this.picture.points, place, REACH);
        if (found !== null) this.tell("edit", { erase: found });
      } else if (brush && (!last || Math.hypot(place[0] - last[0], place[1] - last[1]) > SPACING)) {
        this.grip.last = place;
        this.tell("edit", { add: Number(brush), x, y });
      }
    }

    pointAt(place) {
      const { x, y, invert } = this.drawing, [across, up] = invert(...place);
      this.pointer = [x(across), y(up)];
      this.ring.hidden = Boolean(this.grip?.handle);
      this.ring.style.translate = `${this.pointer[0]}px ${this.pointer[1]}px`;
    }

    release() {
      this.grip = this.pointer = null;
      this.ring.hidden = true;
      if (this.picture?.deferred) this.picture.show(this.picture.deferred);
    }

    key(event) {
      const { x, y, area } = this.drawing, arrow = ARROWS[event.key], mark = this.markOf(event.target);
      if (mark ? !(arrow && mark.kind === "Handle") : !(arrow || ["Enter", " "].includes(event.key))) return;
      event.preventDefault();
      if (mark) this.grip = { handle: mark };
      const place = this.pointer ?? (mark ? [x(mark.x), y(mark.y)] : [area.x + area.width / 2, area.y + area.height / 2]);
      if (arrow) {
        const stride = (event.shiftKey ? 5 : 1) / PRESSES;
        return this.drag([place[0] + arrow[0] * stride * area.width, place[1] + arrow[1] * stride * area.height]);
      }
      this.grip = this.grip ? null : this.gripAt(place, null, Infinity);
      const held = this.picture.points[this.grip?.point];
      this.pointAt(held ? [x(held[0]), y(held[1])] : place);
      if (!this.grip?.brush) return;
      this.drag(place);
      this.grip = null; // a key press is a whole stroke
    }
  });
}
