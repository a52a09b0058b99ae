// What Dash needs from JavaScript: a component that shows HTML, and a few small callbacks.

window.chalkfit = {
  Html({ id, markup, setProps }) {
    const onClick = ({ target }) => {
      const source = target.closest("[data-event]");
      if (source) setProps({ event: { value: source.dataset.event, at: Date.now() } });
    };
    return React.createElement("div", {
      id: typeof id === "string" ? id : undefined,
      onClick,
      dangerouslySetInnerHTML: { __html: markup },
    });
  },
};

window.dash_clientside = {
  ...window.dash_clientside,
  chalkfit: {
    // Names the browser's tab and marks the sidebar's link, after a callback's move too.
    announcePage(path) {
      const link = document.querySelector(`.sidebar .nav-link[href="${CSS.escape(path)}"]`);
      document.title = path === "/" || !link ? "Chalkfit" : `${link.lastChild.textContent} · Chalkfit`;
      return dash_clientside.callback_context.outputs_list.map(({ id }) => id.page === path);
    },
    replaceAddress({ address }) {
      history.replaceState({}, "", address);
      dispatchEvent(new PopStateEvent("popstate")); // which Dash's Location listens for
    },
    // A slider writes into its box, and follows what is typed there. The server reads the box.
    linkSliders() {
      const { inputs_list: [sliders, boxes], triggered, triggered_id: changed } = dash_clientside.callback_context;
      if (triggered.length !== 1 || !changed) return;
      const name = changed.slider ?? changed.option;
      const slider = sliders.find(({ id }) => id.form === changed.form && id.slider === name);
      const box = boxes.find(({ id }) => id.form === changed.form && id.option === name);
      const text = String(box.value ?? "").replace(",", ".").replace("−", "-");
      const position = parseFloat(text) / (text.includes("%") ? 100 : 1);
      if (position === slider.value) return;
      if (changed.slider) dash_clientside.set_props(box.id, { value: String(slider.value) });
      else if (Number.isFinite(position)) dash_clientside.set_props(slider.id, { value: position });
    },
    hideUnusedOptions() {
      const { inputs_list, outputs_list } = dash_clientside.callback_context;
      const values = Object.fromEntries(
        inputs_list[0].map(({ id, value }) => [id.option, value === "" ? "null" : String(value ?? null)]),
      );
      return outputs_list.map(({ id }) => {
        const when = JSON.parse(decodeURIComponent(id.when.replace(/../g, "%$&")));
        return Object.entries(when).some(([option, wanted]) => !wanted.includes(values[option]));
      });
    },
  },
};
