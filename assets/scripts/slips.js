// The Print button on the page of return codes, which may hold no script of its own.
document.addEventListener("click", ({ target }) => target.id === "print-slips" && print());
