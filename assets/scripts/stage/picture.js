// A play's picture. It asks the server for frames, and shows one or plays them all.
// Every figure comes from the server: the most that happens here is a glide between two frames.
{
  const NOT_YET = 202, GLIDE = 400, SMOOTH = 12; // a status, milliseconds, and frames a second
  const LAYOUTS = ["A", "AAAABBB", "AAAABBB;AAAACCC", "AB;CD", "ABC;DE.", "ABC;DEF"];
  const POSITIONS = ["x", "y", "x0", "y0", "x1", "y1"];
  const isCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
  const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

  const mix = (from, to, share) => {
    if (Array.isArray(to)) return from?.length === to.length ? to.map((end, index) => mix(from[index], end, share)) : to;
    return Number.isFinite(from) && Number.isFinite(to) ? from + share * (to - from) : to;
  };

  // Marks that glide are paired in order, kind by kind.
  const between = (from, to, share) => {
    if (!from || from.x.title !== to.x.title || from.y.title !== to.y.title) return to;
    const unpaired = from.marks.filter(({ glide }) => glide);
    const marks = to.marks.map((mark) => {
      const place = mark.glide ? unpaired.findIndex(({ kind }) => kind === mark.kind) : -1;
      if (place < 0) return mark;
      const [former] = unpaired.splice(place, 1);
      return { ...mark, ...Object.fromEntries(POSITIONS.map((name) => [name, mix(former[name], mark[name], share)])) };
    });
    return { ...to, marks };
  };

  // The server leaves out a mark that is the same as in the frame before.
  const restoreRepeats = (frames) => frames.forEach(({ panels }, frame) => panels.forEach((own, panel) => {
    own.marks = own.marks.map((mark, place) => mark ?? frames[frame - 1].panels[panel].marks[place]);
  }));

  customElements.define("chalk-picture", class extends HTMLElement {
    scene = null; // { play, settings, frame }, where frame -1 stays at a film's end
    film = null; // the server's latest answer
    tool = "move";
    version = 0; // counts the changes to the scene

    connectedCallback() {
      this.palette = this.dataset.palette.split(" ");
      this.isStill = "scene" in this.dataset;
      if (this.isStill) this.load(JSON.parse(this.dataset.scene));
    }

    disconnectedCallback() { this.stop(); }
    get points() { return this.scene.settings.points ?? this.film?.settings.points ?? []; }
    get place() { return this.scene.frame < 0 ? this.film.length - 1 : Math.min(this.scene.frame, this.film.length - 1); }
    get isCurrent() { return this.film?.version === this.version; }
    announce() { this.dispatchEvent(new Event("shown", { bubbles: true })); }

    async ask(path, body) {
      const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
      while (this.isConnected) {
        const shortestRound = pause(100); // a busy server says "not yet" without waiting
        const response = await fetch(`/stage/${path}`, request).catch(() => null);
        if (!response) await pause(1000); // the page already says that the server is lost
        else if (response.status !== NOT_YET) return response.json().catch(() => ({ error: response.statusText }));
        else await Promise.all([shortestRound, response.text().then((reason) => reason && this.say(reason), () => {})]);
      }
      return { error: "" };
    }

    say(text, isError = false) {
      const caption = this.querySelector(".caption > span");
      caption.textContent = text;
      caption.className = isError ? "text-danger-emphasis" : this.isStill ? "visually-hidden" : "";
    }

    // Show another scene, or this one after its settings have changed.
    load(scene = this.scene) {
      this.stop();
      if (scene !== this.scene) {
        this.film = this.deferred = null;
        for (const panel of this.querySelectorAll("chalk-panel")) panel.release();
      }
      this.scene = scene;
      this.version++;
      this.wantsAll = false;
      return this.refresh();
    }

    // One request is under way at a time. What changes meanwhile goes in the next.
    refresh() {
      return (this.refreshing ??= (async () => {
        this.ariaBusy = "true";
        let asked;
        do {
          asked = { version: this.version, scene: this.scene, all: this.wantsAll };
          const answer = await this.ask("frames", { ...this.scene, frame: asked.all ? null : this.scene.frame });
          if (asked.scene !== this.scene) continue;
          if ("error" in answer) this.say(answer.error, true);
          else {
            restoreRepeats(Object.values(answer.frames));
            this.film = { ...answer, version: asked.version };
            this.show(answer.frames[this.place] ?? Object.values(answer.frames)[0]);
          }
        } while (asked.version !== this.version || asked.all !== this.wantsAll);
        this.refreshing = this.ariaBusy = null;
      })());
    }

    async hasAllFrames() {
      const isWhole = () => this.isCurrent && Object.keys(this.film.frames).length === this.film.length;
      this.wantsAll = true;
      if (!isWhole()) await this.refresh();
      return isWhole();
    }

    async seek(place) {
      if (!this.film) return;
      this.scene.frame = place >= this.film.length - 1 ? -1 : Math.max(place, 0);
      if (await this.hasAllFrames()) this.show(this.film.frames[this.place]);
    }

    async play() {
      if (!this.film) return;
      const run = (this.playing = {}), isOn = () => this.playing === run;
      this.querySelector(".caption > span").ariaLive = "off";
      const first = this.place === this.film.length - 1 ? 0 : this.place + 1;
      this.announce();
      await this.seek(first);
      const start = performance.now();
      while (isOn() && this.isCurrent && this.scene.frame >= 0) {
        await new Promise(requestAnimationFrame);
        const due = first + Math.floor(((performance.now() - start) / 1000) * this.film?.per_second);
        if (isOn() && due > this.place) await this.seek(due);
      }
      if (isOn()) this.stop();
    }

    stop() {
      if (!this.playing) return;
      this.playing = this.querySelector(".caption > span").ariaLive = null;
      this.announce();
    }

    show(frame) {
      const [strip, box] = this.children, layout = (frame.layout || LAYOUTS[frame.panels.length - 1]).split(";");
      // The plane must not move under a stroke, so other panels wait for it to end.
      const held = [...box.children].find(({ grip }) => grip && !grip.handle), plane = frame.panels.find(({ editable }) => editable);
      this.deferred = held && plane && frame.panels.length !== box.children.length ? frame : null;
      if (this.deferred) return held.show(plane);
      strip.replaceChildren(...Object.entries(frame.figures).map((pair) => {
        const reading = document.createElement("div");
        reading.append(...["dt", "dd"].map((tag, index) => Object.assign(document.createElement(tag), { textContent: pair[index] })));
        return reading;
      }));
      this.say(frame.caption);
      this.querySelector(".caption > small").textContent = this.film.source;
      box.style.setProperty("--areas", layout.map((row) => `"${[...row].join(" ")}"`).join(" "));
      while (box.children.length > frame.panels.length) box.lastChild.remove();
      while (box.children.length < frame.panels.length) box.append(document.createElement("chalk-panel"));
      [...box.children].forEach(({ style }, index) => {
        style.setProperty("--area", "ABCDEF"[index]);
        style.setProperty("--share", layout.filter((row) => row.includes("ABCDEF"[index])).length / layout.length);
      });
      this.frame = frame;
      this.glideTo(frame, [...box.children]);
      this.announce();
    }

    async glideTo(frame, panels) {
      const from = panels.map(({ panel }) => panel), start = performance.now();
      const time = this.playing ? Math.min(GLIDE, 1000 / this.film.per_second) : GLIDE;
      const jumps = isCalm() || time <= 1000 / SMOOTH || panels.some(({ grip }) => grip)
        || !frame.panels.some(({ marks }) => marks.some(({ glide }) => glide));
      const run = (this.gliding = {});
      while (this.gliding === run && this.isConnected) {
        const share = jumps ? 1 : Math.min((performance.now() - start) / time, 1), eased = 1 - (1 - share) ** 3;
        panels.forEach((panel, index) => panel.show(share < 1 ? between(from[index], frame.panels[index], eased) : frame.panels[index]));
        if (share === 1) this.gliding = null;
        else await new Promise(requestAnimationFrame);
      }
    }
  });
}
