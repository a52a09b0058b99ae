// Keeps an open page honest: news from the teacher, changes made in another tab, a lost server.
{
  const SECONDS = 3;
  const plainFetch = window.fetch;
  const tell = (id, props) => document.getElementById("page") && dash_clientside.set_props(id, props);
  const redraw = (reason) => tell("stale", { data: { reason, at: Date.now() } });
  let inClass = true, lost = false, news = null, whenLeft;

  const setLost = (now) => {
    if (lost && !now) redraw("connection");
    if (lost !== now) tell("offline", { hidden: !now });
    lost = now;
  };

  // Dash passes over a failed request in silence, which would leave a progress bar running for ever.
  window.fetch = async (...request) => {
    try {
      const response = await plainFetch(...request);
      if (response.status === 401) location.assign("/join");
      if ([502, 503, 504].includes(response.status)) setLost(true);
      return response;
    } catch (error) {
      if (error.name !== "AbortError") setLost(true);
      throw error;
    }
  };

  const pulse = async (query = "") => {
    const state = await fetch(`/pulse${query}`).then((it) => it.json()).catch(() => null);
    if (!state || !document.getElementById("page")) return null;
    setLost(false);
    inClass = state.in_class;
    if (state.news !== news) tell("redraw-news", { data: (news = state.news) });
    return state;
  };

  const beat = async () => {
    if (inClass || lost) await pulse();
    setTimeout(beat, document.getElementById("page") ? 1000 * SECONDS : 200);
  };
  setTimeout(beat, 200);

  const look = () => pulse(location.pathname === "/board" ? "?board" : "");
  addEventListener("blur", () => (whenLeft = look()));
  addEventListener("focus", async () => {
    const [before, now] = await Promise.all([whenLeft, look()]);
    if (before && now && (before.data !== now.data || before.board !== now.board)) redraw("data");
  });
}
