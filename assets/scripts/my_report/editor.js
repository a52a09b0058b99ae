// The page of My report. Text is saved as it is typed, and kept in the browser's tab until the server has it.
{
  const PAUSE = 500, RETRY = 2000; // milliseconds
  let queue = Promise.resolve(); // requests go one at a time, so that they arrive in order
  const inTurn = (work) => (queue = queue.catch(() => {}).then(work));
  const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

  customElements.define("chalk-report", class extends HTMLElement {
    moves = 0;

    connectedCallback() {
      this.oninput = ({ target }) => this.type(target);
      this.onclick = (event) => this.press(event).catch(myReport.complain);
      this.listening = new AbortController();
      const { signal } = this.listening;
      addEventListener("pagehide", () => this.sendAsPageCloses(), { signal });
      addEventListener("focus", () => this.catchUp(), { signal });
      for (const [id, text] of Object.entries(this.unsent)) {
        if (this.box(id)) this.box(id).value = text;
        else this.keep(id, undefined);
      }
      this.update();
      // Text that was sent as the page closed, or was left, may have arrived after this one was drawn.
      this.save().then(() => this.catchUp(), () => {});
    }

    disconnectedCallback() {
      this.listening.abort();
      this.save().catch(() => {});
    }

    get list() { return this.querySelector("ol"); }
    get rows() { return [...this.list.children]; }
    box(id) { return this.querySelector(`[name="${id}"]`); }
    say(text) { this.querySelector("[role=status]").textContent = text; }
    get unsent() { return JSON.parse(sessionStorage.getItem(this.dataset.key)) ?? {}; } // texts, by their item's id
    keep(id, text) { sessionStorage.setItem(this.dataset.key, JSON.stringify({ ...this.unsent, [id]: text })); }

    type(box) {
      this.keep(box.name, box.value);
      this.say("Saving…");
      this.grow(box);
      this.saveAfter(PAUSE);
    }

    saveAfter(delay) { this.timer ??= setTimeout(() => this.save().catch(() => {}), delay); }

    save() {
      clearTimeout(this.timer);
      this.timer = null;
      return inTurn(async () => {
        let refusal;
        for (const [id, text] of Object.entries(this.unsent)) {
          try {
            await myReport.post("text", { id, text });
            if (this.unsent[id] === text) this.keep(id, undefined);
            if (!Object.keys(this.unsent).length) this.say("Saved");
          } catch (error) {
            this.say(error.isRefusal ? `Not saved. ${error.message}` : "Not saved yet. Keep this page open.");
            if (!error.isRefusal && this.isConnected) this.saveAfter(RETRY);
            refusal = error;
          }
        }
        if (refusal) throw refusal;
      });
    }

    sendAsPageCloses() {
      for (const [id, text] of Object.entries(this.unsent)) myReport.post("text", { id, text }, { keepalive: true }).catch(() => {});
    }

    // Shows what another tab has added, moved or written, unless that would undo something done here.
    async catchUp() {
      const { moves } = this, saved = await inTurn(() => myReport.post("items", {})).catch(() => null);
      if (!saved || moves !== this.moves || Object.keys(this.unsent).length) return;
      const { title, html } = saved, rows = [...parse(html).children];
      const outline = (some) => JSON.stringify(some.map((row) => [row.dataset.id, row.querySelector("[name]")?.value]));
      if (this.box("title").value !== title) this.box("title").value = title;
      if (outline(rows) !== outline(this.rows)) this.list.replaceChildren(...rows);
      this.update();
    }

    async press(event) {
      const control = event.target.closest("[data-do], [data-format]"), row = control?.closest("li");
      if (!control) return;
      event.preventDefault();
      const action = control.dataset.do;
      if (action === "up" || action === "down") return this.move(row, action);
      if (event.detail > 1) return; // the second click of a double one
      if (action === "remove") return this.discard(row ? [row] : this.rows);
      if (action) return this.insert(action, row);
      await this.save(); // so that the file has the last word typed
      dash_clientside.set_props("my-report-format", { data: { suffix: control.dataset.format, at: Date.now() } });
    }

    async insert(kind, above) {
      const { html } = await inTurn(() => myReport.post("writing", { kind, before: above?.dataset.id }));
      const row = parse(html).firstElementChild;
      this.list.insertBefore(row, above?.isConnected ? above : null);
      this.update();
      row.querySelector("[name]").focus();
    }

    // It is the neighbour that moves, since a row taken out of the page would lose the focus.
    async move(row, way) {
      const neighbour = way === "up" ? row.previousElementSibling : row.nextElementSibling;
      if (!neighbour) return;
      const [first, second] = way === "up" ? [row, neighbour] : [neighbour, row], { top } = row.getBoundingClientRect();
      this.moves++;
      row[way === "up" ? "after" : "before"](neighbour);
      scrollBy({ top: row.getBoundingClientRect().top - top, behavior: "instant" }); // the button stays under the pointer
      this.update();
      this.say(`Moved to place ${this.rows.indexOf(row) + 1} of ${this.rows.length}`);
      try {
        await inTurn(() => myReport.post("move", { id: first.dataset.id, before: second.dataset.id }));
      } catch (error) {
        first.before(second);
        this.update();
        this.say("Not moved");
        throw error;
      }
    }

    async discard(rows) {
      const isBlank = rows.every((row) => row.querySelector("[name]")?.value.trim() === "");
      const what = rows.length > 1 ? `all ${rows.length} items` : "this item";
      if (!isBlank && !confirm(`Remove ${what} from your report? This cannot be undone.`)) return;
      const ids = rows.map(({ dataset }) => dataset.id), next = rows.at(-1).nextElementSibling;
      await inTurn(() => myReport.post("remove", { ids }));
      for (const id of ids) this.keep(id, undefined);
      for (const row of rows) row.remove();
      this.update();
      this.say("Removed");
      (next ?? this.querySelector("footer")).querySelector("button").focus();
    }

    update() {
      for (const row of this.rows) {
        row.querySelector("[data-do=up]").ariaDisabled = !row.previousElementSibling;
        row.querySelector("[data-do=down]").ariaDisabled = !row.nextElementSibling;
      }
      this.querySelectorAll("textarea").forEach(this.grow);
    }

    // For browsers that cannot size a box to its text by themselves.
    grow(box) {
      if (CSS.supports("field-sizing", "content") || !box.matches("textarea")) return;
      box.style.height = "auto";
      box.style.height = `${box.scrollHeight + 2}px`;
    }
  });
}
