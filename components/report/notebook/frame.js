// Fits a report's frame into the notebook round it: its height, its theme, and the shared plotly.
{
  const host = frameElement?.ownerDocument; // none, where a viewer walls the frame off

  const followTheme = () => {
    const light = host?.body.dataset.jpThemeLight; // JupyterLab and Notebook say so
    const isDark = light ? light === "false" : host?.body.classList.contains("vscode-dark");
    const theme = isDark ? "dark" : "light", { dataset } = document.documentElement;
    if (dataset.bsTheme === theme) return;
    dataset.bsTheme = theme;
    document.dispatchEvent(new Event("themechange"));
  };
  followTheme();
  if (host) {
    const watcher = new MutationObserver(followTheme);
    watcher.observe(host.body, { attributes: true });
    addEventListener("pagehide", () => watcher.disconnect());
    const fitHeight = () => document.body.offsetHeight && (frameElement.style.height = `${document.body.offsetHeight + 1}px`);
    new ResizeObserver(fitHeight).observe(document.body);
    window.pageHeight = host.defaultView.innerHeight; // our own follows what we draw
  }

  // One output carries plotly, and leaves it with the notebook's page for the others.
  const shared = host ?? document;
  shared.chalkfitPlotly ??= document.getElementById("plotly")?.textContent;
  const [PAUSE, PATIENCE] = [200, 25]; // the output that carries it may be drawn after this one
  window.unpackPlotly = async () => {
    for (let tries = 0; !shared.chalkfitPlotly; tries++) {
      document.body.classList.toggle("no-plotly", tries >= PATIENCE);
      await new Promise((wake) => setTimeout(wake, PAUSE));
    }
    document.body.classList.remove("no-plotly");
    const packed = await fetch(`data:application/gzip;base64,${shared.chalkfitPlotly}`);
    const code = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).text();
    document.head.append(Object.assign(document.createElement("script"), { textContent: code }));
  };
}
