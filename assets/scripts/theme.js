// Light or dark: the system's choice until the user makes their own.
{
  const root = document.documentElement;
  const apply = (theme) => {
    root.dataset.bsTheme = root.dataset.agThemeMode = theme;
    document.dispatchEvent(new Event("themechange"));
  };
  apply(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));

  document.addEventListener("click", ({ target }) => {
    if (!target.closest(".theme-toggle")) return;
    const theme = root.dataset.bsTheme === "dark" ? "light" : "dark";
    localStorage.setItem("theme", theme);
    apply(theme);
  });
}

// Presentation mode: large type, and a sidebar of numbers only.
{
  const present = (on) => {
    document.documentElement.classList.toggle("presenting", on);
    localStorage.setItem("presenting", on);
    document.dispatchEvent(new Event("themechange"));
  };
  present(localStorage.getItem("presenting") === "true");
  document.addEventListener("click", ({ target }) => {
    if (target.closest(".present-toggle")) present(localStorage.getItem("presenting") !== "true");
  });
}
