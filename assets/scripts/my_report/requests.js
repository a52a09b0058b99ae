// What the scripts of My report share: requests to the server, and messages in a corner of the page.
window.myReport = {
  // Gives the server's answer. Throws a sentence for the user, marked `isRefusal` if trying again is no use.
  async post(path, content, options = {}) {
    const whole = (_, value) => (typeof value === "string" ? value.replace(/\p{Cs}/gu, "") : value); // no half characters
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content, whole), ...options };
    const response = await fetch(`/report/${path}`, request).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (!answer) throw new Error("The server cannot be reached. Try again when it is back.");
    if (answer.error) throw Object.assign(new Error(answer.error), { isRefusal: true });
    return answer;
  },

  tell(children) {
    dash_clientside.set_props("remark", { children, is_open: true });
    dash_clientside.set_props("toast", { is_open: false });
  },

  complain({ message }) {
    dash_clientside.set_props("toast", { children: message, is_open: true });
    dash_clientside.set_props("remark", { is_open: false });
  },
};
