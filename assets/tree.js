// The tree diagram's toolbar, and the forms on the workbench.
{
  const view = { zoom: 1, sideways: false }; // kept from one drawing to the next
  let clicked; // the workbench button that had the focus when it was redrawn

  customElements.define("chalk-tree", class extends HTMLElement {
    connectedCallback() {
      const pane = this.querySelector(".tree");
      const settle = () => {
        this.classList.toggle("sideways", view.sideways);
        pane.style.setProperty("--zoom", view.zoom);
        const chosen = pane.querySelector("button.marked") ?? pane.querySelector(".node");
        const [node, frame] = [chosen, pane].map((it) => it.getBoundingClientRect());
        pane.scrollLeft += view.sideways ? -pane.scrollLeft : (node.left + node.right - frame.left - frame.right) / 2;
        pane.scrollTop += node.top - frame.top - frame.height / 3;
      };
      const unfold = (open) => pane.querySelectorAll("details").forEach((it, place) => (it.open = open || !place));
      const tools = {
        open: () => unfold(true),
        close: () => unfold(false),
        turn: () => (view.sideways = !view.sideways),
        in: () => (view.zoom = Math.min(view.zoom * 1.25, 2)),
        out: () => (view.zoom = Math.max(view.zoom / 1.25, 0.2)),
      };
      this.querySelectorAll("[data-tree]").forEach((button) => {
        button.onclick = () => { tools[button.dataset.tree](); settle(); };
      });
      this.sized = new ResizeObserver(settle); // in a closed tab it has no size yet
      this.sized.observe(this.querySelector(".legend"));
    }
    disconnectedCallback() { this.sized.disconnect(); }
  });

  // Before the click reaches Dash, a button in a form takes the form's values into its event.
  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.(".bench button[data-event]");
    if (!button) return;
    clicked = button.dataset.sent ??= button.dataset.event;
    if (!button.form) return;
    const form = new FormData(button.form);
    const values = Object.fromEntries([...form.keys()].map((name) => [name, form.getAll(name)]));
    button.dataset.event = JSON.stringify({ ...JSON.parse(clicked), values });
  }, true);
  document.addEventListener("submit", (event) => event.target.closest(".bench") && event.preventDefault());

  customElements.define("chalk-bench", class extends HTMLElement {
    connectedCallback() {
      const buttons = [...this.querySelectorAll("button[data-event]")];
      buttons.find((it) => it.dataset.event === clicked)?.focus({ preventScroll: true });
      clicked = undefined;
    }
  });
}
