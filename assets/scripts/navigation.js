// The sidebar keeps its active link in view, on a screen too short for all of them.
{
  const reveal = () => {
    const link = document.querySelector(".sidebar .active");
    if (!link?.offsetParent) return;
    const sidebar = link.closest(".sidebar"), margin = link.offsetHeight;
    const lowest = link.offsetTop + link.offsetHeight + margin - sidebar.clientHeight;
    sidebar.scrollTop = Math.min(Math.max(sidebar.scrollTop, lowest), link.offsetTop - margin);
  };
  new MutationObserver((_, waiting) => {
    const sidebar = document.querySelector(".sidebar");
    if (!sidebar) return;
    waiting.disconnect();
    new MutationObserver(reveal).observe(sidebar, { subtree: true, childList: true, attributeFilter: ["class"] });
    new ResizeObserver(reveal).observe(sidebar); // which also tells that the drawer has opened
  }).observe(document.body, { childList: true, subtree: true });
}

// Arranging the lessons. Rows move here, and the server is told the outcome.
{
  const rows = () => [...document.querySelectorAll(".arranger li")];
  const paths = (some) => some.map((row) => row.dataset.path);
  const save = (message) => {
    const hidden = rows().filter((row) => !row.querySelector("input").checked);
    dash_clientside.set_props("arranged", { data: { order: paths(rows()), hidden: paths(hidden), at: Date.now() } });
    document.querySelector(".arranger [role=status]").textContent = message;
  };
  const saveMove = (row) => save(`${row.querySelector("label").textContent} is now lesson ${rows().indexOf(row) + 1}.`);
  // It is the neighbour that moves, since a row taken out of the page would lose the focus or the pointer.
  const up = (row) => row.previousElementSibling && row.after(row.previousElementSibling);
  const down = (row) => row.nextElementSibling && row.before(row.nextElementSibling);

  document.addEventListener("click", ({ target }) => {
    const control = target.closest(".arranger :is(button, input)"), row = control?.closest("li");
    if (!control) return;
    if (control.dataset.move) {
      ({ up, down })[control.dataset.move](row);
      row.scrollIntoView({ block: "nearest" });
      saveMove(row);
    } else if (control.dataset.order) {
      const byPath = new Map(rows().map((one) => [one.dataset.path, one]));
      document.querySelector(".arranger ol").append(...control.dataset.order.split(" ").map((path) => byPath.get(path)));
      save(`${control.textContent}.`);
    } else if (control.matches(".show-all")) {
      for (const one of rows()) one.querySelector("input").checked = true;
      save("All lessons are shown.");
    } else save("");
  });

  document.addEventListener("pointerdown", (event) => {
    const handle = event.target.closest(".arranger .handle"), row = handle?.closest("li");
    if (!handle || event.button) return;
    event.preventDefault();
    const middle = (other) => other && other.getBoundingClientRect().top + other.offsetHeight / 2;
    handle.setPointerCapture(event.pointerId);
    row.classList.add("dragged");
    handle.onpointermove = ({ clientY }) => {
      while (clientY < (middle(row.previousElementSibling) ?? -Infinity)) up(row);
      while (clientY > (middle(row.nextElementSibling) ?? Infinity)) down(row);
      row.scrollIntoView({ block: "nearest" });
    };
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
      row.classList.remove("dragged");
      saveMove(row);
    };
  });
}
