// A live question's ballot and tally, and students' requests to get back in. The server writes their HTML.
{
  const TALLY_SECONDS = 1, PATIENCE_SECONDS = 10;
  const UNSENT = "That may not have reached the server. Try again.";
  const TEXT_BOXES = "textarea, input:not([type=checkbox], [type=radio], [type=range])";

  // Changes only what differs, so that the focus and a half-typed answer stay, and the bars glide.
  const patch = (shown, wanted) => {
    const identity = (node) => [node.nodeName, node.dataset?.poll, node.dataset?.key].join();
    const children = [...wanted.childNodes];
    children.forEach((child, place) => {
      const old = shown.childNodes[place];
      if (!old) shown.append(child);
      else if (identity(old) !== identity(child)) old.replaceWith(child);
      else if (old.isEqualNode(child) || old.className === "poll-problem") return;
      else if (old.nodeType === Node.TEXT_NODE) old.data = child.data;
      else {
        for (const name of old.getAttributeNames()) if (!child.hasAttribute(name)) old.removeAttribute(name);
        for (const { name, value } of child.attributes) old.setAttribute(name, value);
        patch(old, child);
      }
    });
    while (shown.childNodes.length > children.length) shown.lastChild.remove();
  };

  class LivePanel extends HTMLElement {
    queue = Promise.resolve(); // one request at a time, so that an old reply never covers a newer one

    get poll() { return this.querySelector("[data-poll]")?.dataset; }

    refresh() { return this.request(); }
    send(action, value = "") { return this.request(new URLSearchParams({ action, value, poll: this.poll?.poll ?? "" })); }

    // Gives whether it worked.
    request(body) {
      return (this.queue = this.queue.then(async () => {
        const options = { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(1000 * PATIENCE_SECONDS) };
        const reply = await fetch(this.address, options).then((response) => response.json()).catch(() => null);
        const hasWorked = reply?.html !== undefined;
        if (hasWorked) this.show(Object.assign(document.createElement("template"), { innerHTML: reply.html }).content);
        if (body || reply?.error) this.complain(hasWorked ? "" : reply?.error ?? UNSENT, Boolean(body));
        return hasWorked;
      }));
    }

    show(content) { patch(this, content); }

    // "Not done" is for a press. A refresh also fails just after its class has been ended.
    complain(message, wasPressed) {
      const line = this.querySelector(".poll-problem");
      if (line) line.textContent = message;
      else if (message && wasPressed) dash_clientside.set_props("toast", { children: message, is_open: true });
    }
  }

  customElements.define("chalk-ballot", class extends LivePanel {
    address = "/live/ballot";
    stamp = null;

    connectedCallback() {
      this.onclick = ({ target }) => {
        const button = target.closest("button");
        if (button?.dataset.action) this.send("vote", button.value);
        if (button?.matches(".ballot-fold")) this.fold(!this.classList.contains("folded"));
      };
      this.onsubmit = (event) => {
        event.preventDefault();
        this.send("vote", this.querySelector("input").value);
      };
    }

    // The heartbeat calls this, with a stamp that changes whenever the ballot does.
    async follow(stamp) {
      if (stamp !== this.stamp && (await this.refresh())) this.stamp = stamp;
    }

    // A question, and later its answer, each unfold the ballot once. Neither covers someone's typing.
    show(content) {
      const former = this.news;
      super.show(content);
      if (this.news === former || !this.poll) return;
      const isTyping = document.activeElement.matches(TEXT_BOXES) && !this.contains(document.activeElement);
      this.fold(isTyping || sessionStorage.getItem("folded ballot") === this.news);
    }

    get news() { return this.poll && `${this.poll.poll} ${this.poll.state === "revealed"}`; }

    fold(isFolded) {
      this.classList.toggle("folded", isFolded);
      sessionStorage.setItem("folded ballot", isFolded ? this.news : "");
    }
  });

  customElements.define("chalk-requests", class extends LivePanel {
    get address() { return `/class/${this.dataset.room}/requests`; }

    connectedCallback() {
      this.onclick = ({ target, detail: clicks }) => {
        const button = target.closest("[data-action]");
        if (button && clicks < 2) this.send(button.dataset.action, button.value);
      };
      this.watch();
    }

    async watch() {
      if (!document.hidden) await this.refresh();
      if (this.isConnected) setTimeout(() => this.watch(), 1000 * TALLY_SECONDS);
    }
  });

  customElements.define("chalk-tally", class extends LivePanel {
    get address() { return `/live/tally/${this.dataset.room}?series=${this.dataset.series ?? ""}`; }

    connectedCallback() {
      this.onclick = ({ target, detail: clicks }) => {
        const button = target.closest("[data-action]");
        if (button && clicks < 2) this.send(button.dataset.action, button.value); // a second click may land on another button
      };
      if (!this.isOnStage) scrollTo(0, 0); // up from the form, once it has asked its question
      this.watch();
    }

    // On a Learn tab, it is empty until its own question is asked, and then keeps to that one.
    get isOnStage() { return Boolean(this.closest("chalk-stage")); }

    show(content) {
      const size = () => this.querySelectorAll(".answer, .share").length, former = size();
      super.show(content);
      if (!this.isOnStage) return;
      this.dataset.series = this.poll.series;
      if (size() > former) this.scrollIntoView({ block: "nearest" }); // the step's words may have pushed it down
    }

    async ask(question) {
      await this.send("ask", question);
      this.querySelector("button")?.focus({ preventScroll: true }); // in place of the button that has gone
    }

    async watch() {
      const hasQuestion = this.dataset.series || !this.isOnStage;
      if (hasQuestion && !document.hidden && this.checkVisibility()) await this.refresh();
      if (this.isConnected) setTimeout(() => this.watch(), 1000 * TALLY_SECONDS);
    }
  });
}
