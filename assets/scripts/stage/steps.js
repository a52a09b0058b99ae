// The stage: moves through a lesson's steps, and carries the controls' changes to the picture.
// What the student has done is kept in the browser's tab, so it survives a reload.
{
  const SOURCES = ["shape", "noise", "size", "sample", "own"]; // a change to one of these makes new points
  const ARROWS = { ArrowRight: 1, ArrowLeft: -1 }, CLICKER = { PageDown: 1, PageUp: -1 };
  const OWN_ARROWS = "input:not([type=checkbox]), select, textarea, pre, .knob, [role=application], [role=slider]";
  const sources = new Map(); // of the textbook versions, by file

  customElements.define("chalk-stage", class extends HTMLElement {
    connectedCallback() {
      this.script = JSON.parse(this.dataset.script);
      this.picture = this.querySelector("chalk-picture");
      const kept = JSON.parse(sessionStorage.getItem(this.script.key));
      this.steps = this.script.scenes.map((_, index) => {
        const step = kept?.steps[index], isOutdated = step?.scene.settings.own && kept.data !== this.script.data;
        return { ...step, ...(!step || isOutdated ? this.start(index) : {}) };
      });
      this.onclick = ({ target }) => this.press(target.closest("button"));
      this.oninput = ({ target }) => this.input(target);
      // Until a step's picture has come, the one on show is still the last step's.
      this.addEventListener("set", ({ detail }) => this.picture.film && this.set(detail));
      this.addEventListener("edit", ({ detail }) => this.picture.film && this.edit(detail));
      this.addEventListener("shown", () => this.update());
      customElements.whenDefined("chalk-picture").then(() => this.go(kept?.index ?? 0));
    }

    get step() { return this.steps[this.index]; }
    start(index) { return { scene: structuredClone(this.script.scenes[index]), tool: "move", chosen: null }; }
    all(selector) { return this.querySelectorAll(`[data-step="${this.index}"] ${selector}`); }
    action(name) { return this.querySelector(`[data-do=${name}]`); }

    // What was asked for, until the server has answered; then, what it drew.
    get settings() {
      const { film, isCurrent } = this.picture;
      return { ...film?.settings, ...this.step.scene.settings, ...(isCurrent && film.settings) };
    }

    go(index) {
      if (!this.steps[index]) return;
      const hadFocus = this.contains(document.activeElement) && document.activeElement;
      this.index = index;
      for (const part of this.querySelectorAll("[data-step]")) part.hidden = Number(part.dataset.step) !== index;
      for (const select of this.all("[data-field]")) select.value = this.step.chosen?.[select.dataset.field] ?? select.value;
      this.querySelector("figcaption > span").textContent = this.all("h2")[0].textContent;
      this.querySelector(".step-words").scrollTop = 0;
      this.picture.load(this.step.scene);
      this.update();
      if (hadFocus && !hadFocus.checkVisibility()) this.querySelector("[aria-current=step]").focus({ preventScroll: true });
      if (this.getBoundingClientRect().top < 0) this.scrollIntoView();
    }

    set(changes) {
      const { settings } = this.step.scene, former = structuredClone(this.settings);
      for (const [path, value] of Object.entries(changes)) {
        const [name, ...places] = path.split("."), last = places.pop();
        if (SOURCES.includes(name)) delete settings.points;
        if (name === "shape") delete settings.own;
        settings[name] = last === undefined ? value : former[name];
        if (last !== undefined) places.reduce((within, place) => within[place], former[name])[last] = value;
      }
      if (changes.shape === "Blank") this.step.tool = "0";
      this.picture.load();
      this.update();
    }

    edit({ add, move, erase, x, y }) {
      const points = [...this.picture.points];
      if (erase !== undefined) points.splice(erase, 1);
      else if (move !== undefined) points[move] = [x, y, points[move][2]];
      else if (points.push([x, y, add]) > this.script.most) return this.picture.say(`A picture holds at most ${this.script.most} points.`, true);
      this.set({ points });
    }

    input(control) {
      if ("scrub" in control.dataset) return this.seek(control.valueAsNumber);
      if (control.dataset.field) return this.settings.own && this.useOwnData();
      this.set({ [control.name]: control.type === "checkbox" ? control.checked : control.valueAsNumber });
    }

    seek(place) {
      this.picture.stop();
      this.picture.seek(place);
    }

    press(button) {
      if (!button) return;
      const { go, guess, tool } = button.dataset, { step, picture } = this;
      if (button.name) return this.choose(button);
      if (go) return this.go(Number(go));
      if (guess !== undefined && !step.why) step.guess = guess;
      if (tool) step.tool = tool;
      if (button.dataset.action === "again") step.why = false;
      ({
        back: () => this.go(this.index - 1),
        next: () => this.go(this.index + 1),
        play: () => (picture.playing ? picture.stop() : picture.play()),
        earlier: () => this.seek(picture.place - 1),
        later: () => this.seek(picture.place + 1),
        resample: () => this.set({ sample: this.settings.sample + 1 }),
        own: () => this.useOwnData(),
        code: () => this.classList.toggle("with-code"),
        reset: () => picture.load(Object.assign(step, this.start(this.index), { why: false }).scene),
        build: () => dash_clientside.set_props("open-in-build", { data: { ...step.scene, path: this.script.path } }),
        ask: () => {
          Object.assign(step, { why: false, guess: undefined });
          this.all("chalk-tally")[0].ask(button.value);
        },
        why: () => {
          step.why = true;
          this.all("[data-action=reveal]")[0]?.click(); // the room must not vote with the answer in view
          this.update();
          this.all(".why")[0].focus();
        },
      })[button.dataset.do]?.();
      this.update();
    }

    choose({ name, value, parentElement: group }) {
      const choice = JSON.parse(value), chosen = this.settings[name];
      if (!("several" in group.dataset)) return this.set({ [name]: choice });
      if (chosen) this.set({ [name]: chosen.includes(choice) ? chosen.filter((one) => one !== choice) : [...chosen, choice] });
    }

    async useOwnData() {
      const { step, picture } = this;
      const chosen = (step.chosen = Object.fromEntries([...this.all("[data-field]")].map(({ dataset, value }) => [dataset.field, value])));
      picture.say("Reading your data…");
      const own = await picture.ask("points", [chosen.across, chosen.up ?? "", ...JSON.parse(chosen.class ?? "[]")]);
      if (step !== this.step || chosen !== step.chosen) return;
      if ("error" in own) picture.say(own.error, true);
      else this.set({ own });
    }

    // Makes every control show the state.
    update() {
      const { step, picture, index } = this, { film } = picture;
      if (!step) return;
      const { settings } = this;
      const press = (buttons, isPressed) => buttons.forEach((button) => (button.ariaPressed = Boolean(isPressed(button))));
      for (const button of this.querySelectorAll("[data-go]")) button.ariaCurrent = Number(button.dataset.go) === index ? "step" : null;
      for (const input of this.all("input[name]")) {
        if (!(input.name in settings)) continue;
        input[input.type === "checkbox" ? "checked" : "value"] = settings[input.name];
        if (input.type === "range") input.nextElementSibling.textContent = input.value.replace("-", "−");
      }
      press(this.all("button[name]"), ({ name, value }) => !(name === "shape" && settings.own) && [settings[name]].flat().includes(JSON.parse(value)));
      press(this.all("[data-do=own]"), () => settings.own);
      press(this.all("[data-guess]"), ({ dataset }) => dataset.guess === step.guess);
      press(this.all("[data-tool]"), ({ dataset }) => dataset.tool === step.tool);
      for (const control of this.all("[data-when]")) {
        control.hidden = Object.entries(JSON.parse(control.dataset.when)).some(([name, wanted]) => ![wanted].flat().includes(settings[name]));
      }
      this.all(".simulated").forEach((part) => (part.hidden = Boolean(settings.own) || settings.shape === "Blank"));
      this.all("[data-class]").forEach((name, label) => (name.textContent = settings.own?.fields[3][label] ?? name.dataset.class));
      this.all(".why").forEach((why) => (why.hidden = !(why.previousElementSibling.hidden = Boolean(step.why))));
      this.all("[data-guessed]").forEach((reply) => (reply.hidden = reply.dataset.guessed !== (step.guess ?? "")));
      picture.dataset.tool = picture.tool = step.tool;
      if (this.action("next")) {
        this.action("back").hidden = index === 0;
        this.action("build").hidden = !(this.action("next").hidden = index === this.steps.length - 1);
      }
      if (film && picture.frame) this.updateFilm();
      sessionStorage.setItem(this.script.key, JSON.stringify({ index, steps: this.steps, data: this.script.data }));
    }

    updateFilm() {
      const { film, frame, place, playing } = this.picture, [icon, word] = this.action("play").children;
      this.querySelector(".transport").hidden = film.length === 1;
      Object.assign(this.querySelector("[data-scrub]"), { max: film.length - 1, value: place });
      icon.className = `bi bi-${playing ? "pause" : "play"}-fill`;
      word.textContent = playing ? "Pause" : "Play";
      const pane = this.querySelector(".step-code"), button = this.action("code");
      button.hidden = !frame.code;
      button.ariaPressed = this.classList.contains("with-code");
      pane.hidden = !(frame.code && this.classList.contains("with-code"));
      if (!pane.hidden) this.markCode(pane, frame.code);
    }

    async markCode(pane, { file, first, last }) {
      if (!sources.has(file)) sources.set(file, fetch(`/stage/code/${file}`).then((response) => response.text()));
      const source = await sources.get(file).catch(() => void sources.delete(file)), wanted = [file, first, last].join();
      if (!source || pane.shown === wanted) return;
      pane.shown = wanted;
      const lines = source.split("\n"), marked = Object.assign(document.createElement("mark"), { textContent: lines.slice(first - 1, last).join("\n") });
      pane.replaceChildren(lines.slice(0, first - 1).join("\n"), marked, lines.slice(last).join("\n"));
      const top = marked.offsetTop, bottom = top + marked.offsetHeight;
      if (top < pane.scrollTop || bottom > pane.scrollTop + pane.clientHeight) pane.scrollTop = (top + bottom - pane.clientHeight) / 2;
    }
  });

  document.addEventListener("keydown", (event) => {
    const stage = document.querySelector("chalk-stage"), isLecture = document.querySelector(".presenting, .block.full");
    if (!stage || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const move = (!event.target.closest(OWN_ARROWS) && ARROWS[event.key]) || (isLecture && CLICKER[event.key]);
    if (!move) return;
    event.preventDefault();
    stage.go(stage.index + move);
  });
}
