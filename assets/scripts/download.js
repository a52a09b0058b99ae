// A link to a finished file follows itself when it appears.
customElements.define("chalk-download", class extends HTMLElement {
  connectedCallback() { this.querySelector("a").click(); }
});
