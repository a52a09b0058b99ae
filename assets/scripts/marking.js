// Marking by keyboard. Marks are sent one at a time, in order, and again until the server has them.
customElements.define("chalk-marking", class extends HTMLElement {
  static unsent = new Set(); // rows; they are sent even after their page has been left
  static isSending = false;

  connectedCallback() {
    this.listComments();
    // Points wait until their box is left, or the 6 of a mistyped 66 would be saved.
    this.oninput = ({ target }) => target.name === "comment" && this.queue(target.closest(".answer"));
    this.onchange = ({ target }) => this[target.name === "comment" ? "remember" : "queue"](target.closest(".answer"));
    this.onkeydown = (event) => this.press(event);
    this.onclick = ({ target }) => {
      if (target.matches(".reused button")) this.reuse(target.parentElement.value - 1);
      else if (!target.closest("input, summary") && getSelection().isCollapsed) this.enter(target.closest(".answer"));
    };
    this.addEventListener("focusin", ({ target }) => this.choose(target.closest(".answer")));
    // Not at once, since React gives the focus back to whatever had it as it finishes drawing.
    queueMicrotask(() => this.enter(this.querySelector(".to-mark") ?? this.querySelector(".answer")));
  }

  box = (row, name) => row.querySelector(`[name=${name}]`);

  enter(row) {
    if (!row) return;
    this.box(row, "points").focus({ preventScroll: true });
    this.box(row, "points").select();
    row.scrollIntoView({ block: "nearest" });
  }

  choose(row) {
    if (!row || row === this.chosen) return;
    this.chosen?.classList.remove("chosen");
    (this.chosen = row).classList.add("chosen");
    clearTimeout(this.showing);
    const data = { student: row.dataset.student, question: this.dataset.question };
    this.showing = setTimeout(() => this.isConnected && dash_clientside.set_props("marking-chosen", { data }), 120);
  }

  press(event) {
    const { key, code, altKey, shiftKey, target } = event, row = target.closest(".answer");
    if (!row || !target.name || event.isComposing) return;
    const arrows = target.name === "points" ? { ArrowDown: 1, ArrowUp: -1 } : {}; // in a comment they open its list
    const step = key === "Enter" ? (shiftKey ? -1 : 1) : arrows[key];
    if (altKey && /^Digit[1-9]$/.test(code)) this.reuse(code.at(-1) - 1);
    else if (step) {
      if (key === "Enter") this.queue(row); // which also confirms a mark whose answer has changed
      if (target.name === "comment") this.remember(row);
      const next = step > 0 ? row.nextElementSibling : row.previousElementSibling;
      this.enter(next?.closest(".answer"));
    } else return;
    event.preventDefault();
  }

  get comments() { return this.querySelector("datalist"); }

  listComments() {
    const items = [...this.comments.options].slice(0, 9).map(({ value }, index) => {
      const item = Object.assign(document.createElement("li"), { value: index + 1 });
      item.append(Object.assign(document.createElement("button"), { type: "button", textContent: value, title: `Alt+${index + 1}: ${value}` }));
      return item;
    });
    this.querySelector(".reused").replaceChildren(...items);
  }

  remember(row) {
    const value = this.box(row, "comment").value.trim();
    if (!value || [...this.comments.options].some((option) => option.value === value)) return;
    this.comments.appendChild(new Option("", value)).dataset.points = this.box(row, "points").value;
    this.listComments();
  }

  // A comment brings the points that went with it, unless some are given already.
  reuse(index) {
    const option = this.comments.options[index], row = this.chosen;
    if (!option || !row) return;
    const comment = this.box(row, "comment");
    if (!comment.value.includes(option.value)) comment.value = `${comment.value} ${option.value}`.trim();
    this.box(row, "points").value ||= option.dataset.points;
    this.queue(row);
    this.enter(row);
  }

  queue(row) {
    row.querySelector("output").value = "Saving";
    this.constructor.unsent.add(row);
    this.constructor.send();
  }

  static async send() {
    if (this.isSending) return;
    this.isSending = true;
    for (const row of this.unsent) {
      this.unsent.delete(row);
      const sheet = row.parentElement, note = row.querySelector("output");
      const [points, comment] = ["points", "comment"].map((name) => sheet.box(row, name).value);
      const body = new URLSearchParams({ ...sheet.dataset, ...row.dataset, points, comment });
      const answer = await fetch("/homework/mark", { method: "POST", body, keepalive: true }).then((own) => own.json()).catch(() => null);
      row.classList.toggle("unsaved", !answer || "error" in answer);
      if (!answer) {
        note.value = "Not saved: the server cannot be reached. Keep this page open.";
        this.unsent.add(row);
        await new Promise((resume) => setTimeout(resume, 1000));
      } else if (!this.unsent.has(row)) {
        note.value = answer.error ? `Not saved. ${answer.error}` : "Saved";
        if (!answer.error) row.classList.toggle("to-mark", answer.waiting);
      }
    }
    this.isSending = false;
  }

  static {
    addEventListener("beforeunload", (event) => this.unsent.size && event.preventDefault());
  }
});
