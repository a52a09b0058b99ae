// Saving files: those that the server has made, and those that the browser makes.

// A link to a finished file follows itself when it appears.
customElements.define("chalk-download", class extends HTMLElement {
  connectedCallback() { this.querySelector("a").click(); }
});

function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // Safari reads it after the click
}
