// The tree diagram's toolbar, and the forms of the interactive builder.
{
  const view = {}; // kept from one drawing to the next
  let latestZoom = 1;
  let clicked; // the builder's button that had the focus when it was redrawn

  customElements.define("chalk-tree", class extends HTMLElement {
    connectedCallback() {
      const pane = this.querySelector(".tree");
      pane.style.setProperty("--zoom", latestZoom); // most often right, which saves a second layout
      // Until the user opens or closes a branch, as many are open as fit, from the top down.
      const opened = [];
      const unfoldWhile = (fits) => {
        const queue = [pane.querySelector("details")].filter(Boolean);
        for (const branch of queue) {
          if (!branch.open) {
            branch.open = true;
            if (!fits()) return (branch.open = false);
            opened.push(branch);
          }
          queue.push(...branch.querySelectorAll(":scope > ul > li > details"));
        }
      };
      pane.onclick = () => delete this.dataset.unfolds;
      const layOut = () => {
        const top = pane.firstElementChild;
        if ("unfolds" in this.dataset) for (const branch of opened.splice(0)) branch.open = false;
        this.classList.remove("sideways");
        // Until the user has turned it, a tree that is too wide lies on its side.
        const sideways = this.classList.toggle("sideways", view.sideways ?? top.offsetWidth > pane.clientWidth);
        const share = this.closest(".full") ? 0.7 : sideways ? 0.55 : 0.44;
        const height = this.parentElement.matches(".full") ? pane.clientHeight : (window.pageHeight ?? innerHeight) * share;
        const room = () => Math.min(sideways ? 9 : pane.clientWidth / top.offsetWidth, height / top.offsetHeight);
        const hasRoom = sideways || top.offsetHeight + top.querySelector(".node").offsetHeight < height;
        if ("unfolds" in this.dataset && hasRoom) unfoldWhile(() => room() >= 1);
        // Until the user has zoomed, it grows to fill its pane.
        this.zoom = latestZoom = view.zoom ?? (sideways ? 1 : Math.min(Math.max(Math.floor(9.8 * room()) / 10, 1), 2.2));
        pane.style.setProperty("--zoom", this.zoom);
        const chosen = pane.querySelector("button.marked") ?? pane.querySelector(".node");
        const [node, frame] = [chosen, pane].map((element) => element.getBoundingClientRect());
        pane.scrollLeft += sideways ? -pane.scrollLeft : (node.left + node.right - frame.left - frame.right) / 2;
        pane.scrollTop += node.top - frame.top - frame.height / 3;
      };
      const unfold = (open) => {
        delete this.dataset.unfolds;
        pane.querySelectorAll("details").forEach((branch, index) => (branch.open = open || !index));
      };
      const zoom = (times) => Object.assign(view, {
        zoom: Math.min(Math.max(this.zoom * times, 0.2), 3), sideways: this.classList.contains("sideways"),
      });
      const tools = {
        open: () => unfold(true),
        close: () => unfold(false),
        turn: () => (view.sideways = !this.classList.contains("sideways")),
        in: () => zoom(1.25),
        out: () => zoom(0.8),
      };
      this.querySelectorAll("[data-tree]").forEach((button) => {
        button.onclick = () => { tools[button.dataset.tree](); layOut(); };
      });
      this.sized = new ResizeObserver(layOut); // in a closed tab it has no size yet
      this.sized.observe(this.querySelector(".legend"));
    }
    disconnectedCallback() { this.sized.disconnect(); }
  });

  // Before the click reaches Dash, a button takes all that is typed into its event.
  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.(".builder button[data-event]");
    if (!button) return;
    clicked = button.dataset.sent ??= button.dataset.event;
    const values = {};
    for (const form of button.closest(".builder").querySelectorAll("form")) {
      for (const [name, value] of new FormData(form)) (values[name] ??= []).push(value);
    }
    button.dataset.event = JSON.stringify({ ...JSON.parse(clicked), values });
  }, true);
  document.addEventListener("submit", (event) => event.target.closest(".builder") && event.preventDefault());

  customElements.define("chalk-builder", class extends HTMLElement {
    connectedCallback() {
      const buttons = [...this.querySelectorAll("button[data-event]")];
      buttons.find((button) => button.dataset.event === clicked)?.focus({ preventScroll: true });
      clicked = undefined;
    }
  });
}
