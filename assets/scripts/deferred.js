// Collects the answer to a callback that had to wait for a worker, and meanwhile says what for.
// It loads before heartbeat.js, which therefore sees only the real answer.
{
  const NOT_YET = 202, QUIET_ROUNDS = 1;
  const plainFetch = window.fetch;
  const waiting = new Map(); // by callback, the latest news of its job

  const showLatest = () => {
    const news = [...waiting.values()].at(-1);
    dash_clientside.set_props("busy", { hidden: !news });
    if (!news) return;
    dash_clientside.set_props("busy-text", { children: [`${news.label}…`, news.progress].join(" ") });
    dash_clientside.set_props("busy-job", { data: news.job });
  };

  window.fetch = async (url, options) => {
    let response = await plainFetch(url, options);
    if (!String(url).includes("_dash-update-component")) return response;
    const call = {};
    try {
      for (let round = 0; response.status === NOT_YET; round++) {
        const news = await response.json();
        if (round >= QUIET_ROUNDS) {
          waiting.set(call, news);
          showLatest();
        }
        await new Promise((done) => setTimeout(done, news.pause));
        response = await plainFetch(news.again);
      }
      return response;
    } finally {
      if (waiting.delete(call)) showLatest();
    }
  };
}
