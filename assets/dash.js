// The two things that Dash needs from JavaScript: a component that shows HTML, and a form rule.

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
