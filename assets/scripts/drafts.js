// Keeps a written answer that has not been saved, through a reload or a visit to another page.
const waiting = new Map();
window.dash_clientside = {
  ...window.dash_clientside,
  drafts: {
    // Gives whether the text in the box is the one that the server has.
    keep(typed, saved) {
      const { triggered_id, inputs_list } = dash_clientside.callback_context;
      const draft = triggered_id ? null : sessionStorage.getItem(saved.key); // as the box appears
      if (draft !== null) dash_clientside.set_props(inputs_list[0].id, { value: draft });
      const text = draft ?? typed ?? "";
      const isSaved = text.trim() === saved.text;
      if (isSaved) sessionStorage.removeItem(saved.key);
      else sessionStorage.setItem(saved.key, text);
      return isSaved;
    },
    // Hands what is typed to the store beside the box, after a pause or on leaving the box.
    saveSoon(text) {
      const { inputs_list: [box], triggered } = dash_clientside.callback_context;
      const key = JSON.stringify(box.id), isTyping = triggered[0]?.prop_id.endsWith(".value");
      if (!isTyping && !waiting.has(key)) return;
      clearTimeout(waiting.get(key));
      waiting.set(key, setTimeout(() => {
        waiting.delete(key);
        dash_clientside.set_props({ ...box.id, paper: "typed" }, { data: { text, at: Date.now() } });
      }, isTyping ? 400 : 0));
    },
  },
};
