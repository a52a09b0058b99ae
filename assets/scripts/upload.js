// Streams a file to the server, then hands the answer to Dash.
// A button with `data-upload="x"` takes files, and reports to the components "x-progress" and "x-answer".
{
  const send = async (button, file) => {
    if (!file) return;
    const purpose = button.dataset.upload;
    const finish = (answer) => {
      dash_clientside.set_props(`${purpose}-progress`, { hidden: true });
      dash_clientside.set_props(`${purpose}-answer`, { data: { ...answer, at: Date.now() } });
    };
    const failed = () => finish({ error: "The upload was cut off. Check the connection, and that the server has room, then try again." });
    const query = new URLSearchParams({ name: file.name, size: file.size, purpose });
    try {
      const approval = await fetch(`/upload/approve?${query}`, { method: "POST" });
      if (!approval.ok) return finish(await approval.json());
    } catch {
      return failed();
    }
    // fetch cannot report an upload's progress.
    const request = new XMLHttpRequest();
    request.open("POST", `/upload?${query}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) =>
      dash_clientside.set_props(`${purpose}-progress`, { hidden: false, value: String(loaded / total) });
    request.onload = () => (request.response ? finish(request.response) : failed());
    request.onerror = failed;
    request.send(file);
  };

  const chooser = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  document.body.append(chooser);
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-upload]");
    if (!button) return;
    chooser.accept = button.dataset.accept;
    chooser.onchange = () => send(button, chooser.files[0]).then(() => (chooser.value = ""));
    chooser.click();
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      const zone = document.querySelector(".drop-zone");
      if (!zone || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") send(zone, event.dataTransfer.files[0]);
    });
  }
}
