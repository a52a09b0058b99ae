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

// Presentation mode has large type. It folds away the sidebar and, once there is a result, the settings.
{
  const root = document.documentElement;
  const present = (on) => {
    root.classList.toggle("presenting", on);
    root.classList.toggle("settings-folded", on);
    localStorage.setItem("presenting", on);
    document.dispatchEvent(new Event("themechange"));
  };
  present(localStorage.getItem("presenting") === "true");

  document.addEventListener("click", ({ target }) => {
    const isPresenting = root.classList.contains("presenting");
    if (target.closest(".present-toggle")) present(!isPresenting);
    if (target.closest(".settings-toggle")) root.classList.toggle("settings-folded");
    if (target.closest("#build-fit") && isPresenting) root.classList.add("settings-folded");
    if (target.closest(".menu-toggle")) {
      if (root.classList.toggle("menu-open")) document.querySelector(".sidebar .active, .sidebar a").focus();
    } else if (!target.closest(".sidebar") || target.closest("a")) root.classList.remove("menu-open");
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && root.classList.remove("menu-open"));
}
