// Dash's sliders and dropdowns lack what screen readers need, so it is added as they appear.
new MutationObserver(() => {
  for (const control of document.querySelectorAll(".slider :is([role=slider], input):not([data-named])")) {
    control.ariaLabel = control.closest("[aria-label]:not([role=slider], input)")?.ariaLabel ?? "Value";
    control.dataset.named = "";
  }
  // This hidden input only passes a label's click on to the dropdown's button.
  for (const proxy of document.querySelectorAll(".dash-dropdown-focus-target[tabindex='0']")) {
    proxy.tabIndex = -1;
    const button = proxy.parentElement.querySelector(".dash-dropdown");
    if (button) button.tabIndex = 0;
  }
}).observe(document.body, { childList: true, subtree: true });
