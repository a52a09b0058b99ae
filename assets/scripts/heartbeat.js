// Keeps an open page up to date: the teacher's news and questions, changes made in another tab, a lost server.
{
  const SECONDS = 3, PATIENCE_SECONDS = 10;
  const plainFetch = window.fetch;
  const setProps = (id, props) => document.getElementById("page") && dash_clientside.set_props(id, props);
  const redraw = (reason) => setProps("stale", { data: { reason, at: Date.now() } });
  const GATEWAY_ERRORS = [502, 503, 504], MAX_TRIES = 4, ALREADY_DONE = 409;
  const held = new Map(); // callbacks that wait for the connection, in the order of their latest use
  let inClass = true, lost = false, news = null, stateOnLeaving;

  const setLost = (now) => {
    if (lost && !now) setProps("remark", { children: "The server is back.", is_open: true });
    if (lost !== now) setProps("offline", { hidden: !now });
    lost = now;
  };

  // Shown with the notice of a lost server. The return code waits for a click, as the page may be projected.
  const offerWayBack = ({ way_back: advice, return_code: code }) => {
    const place = document.getElementById("way-back");
    const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
    place.replaceChildren(advice);
    if (!code) return;
    const button = make("button", { className: "btn btn-sm btn-quiet", textContent: "Show my return code" });
    button.onclick = () => button.replaceWith(make("code", { textContent: code }));
    place.append(" ", button);
  };

  const send = async (...request) => {
    try {
      const response = await plainFetch(...request);
      if (response.status === 401) location.assign("/join");
      if (GATEWAY_ERRORS.includes(response.status)) throw new TypeError("The server did not answer");
      await response.clone().arrayBuffer(); // the line may drop half-way through an answer
      return response;
    } catch (error) {
      if (error.name !== "AbortError") setLost(true);
      throw error;
    }
  };

  // Dash passes over a failed callback in silence. Sending it again later leaves the page as it is,
  // with all that was typed, and lets a progress bar go on to its result.
  const nothingNew = () => new Response(null, { status: 204 });
  const hold = (call) => {
    held.get(call.control)?.finish(nothingNew()); // five impatient clicks are one
    held.delete(call.control);
    held.set(call.control, call);
  };

  const attempt = async (call) => {
    const response = await send(call.url, call.options).catch(() => null);
    if (!response && ++call.failures < MAX_TRIES) {
      if (held.has(call.control)) call.finish(nothingNew()); // a later use has taken its place
      else held.set(call.control, call);
    } else if (!response || response.status === ALREADY_DONE) {
      call.finish(nothingNew());
      redraw("connection");
    } else call.finish(response);
  };

  const sendHeld = async () => {
    for (const [control, call] of held) {
      if (lost) return;
      held.delete(control);
      await attempt(call);
    }
  };

  window.fetch = (url, options) => {
    if (!String(url).includes("_dash-update-component")) return send(url, options);
    const { output, outputs, changedPropIds } = JSON.parse(options.body);
    // A value or a timer's tick may arrive twice. The server lets anything else through only once.
    if (changedPropIds.some((id) => !/\.(value|n_intervals|pathname|search)$/.test(id))) {
      options = { ...options, headers: { ...options.headers, "Idempotency-Key": Math.random() } };
    }
    return new Promise((finish) => {
      const control = JSON.stringify([output, outputs, changedPropIds]);
      const call = { url, options, control, finish, failures: 0 };
      if (lost || held.size) hold(call);
      else attempt(call);
    });
  };

  const fetchState = async (query = "") => {
    // An address that is no longer the server's may give no answer at all, not even a refusal.
    const signal = AbortSignal.timeout(1000 * PATIENCE_SECONDS);
    const state = await fetch(`/heartbeat${query}`, { signal }).then((response) => response.json()).catch(() => null);
    if (!state || !document.getElementById("page")) return null;
    setLost(false);
    offerWayBack(state);
    inClass = state.in_class;
    if (state.news !== news) setProps("redraw-news", { data: (news = state.news) });
    document.querySelector("chalk-ballot")?.follow(state.ballot);
    return state;
  };

  const poll = async () => {
    if (inClass || lost) await fetchState();
    await sendHeld();
    setTimeout(poll, !document.getElementById("page") ? 200 : lost ? 1000 : 1000 * SECONDS);
  };
  setTimeout(poll, 200);

  const snapshot = () => fetchState(location.pathname === "/board" ? "?board" : "");
  addEventListener("blur", () => (stateOnLeaving = snapshot()));
  addEventListener("focus", async () => {
    const [before, now] = await Promise.all([stateOnLeaving, snapshot()]);
    if (before && now && (before.data !== now.data || before.board !== now.board)) redraw("data");
  });
}
