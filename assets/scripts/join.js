// The join page. A double click joins once, and a request to get back in follows the teacher's answer.
if (document.querySelector(".join-page")) {
  history.replaceState(null, ""); // so that Back and Reload fetch the page, and send no form again
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  });

  const follow = async () => {
    const request = fetch("/join?poll", { signal: AbortSignal.timeout(10_000) });
    // Another tab may have taken the answer, and then a page comes in place of `true`.
    const answer = await request.then((response) => response.text()).catch(() => "true");
    if (answer.trim() === "true") setTimeout(follow, 1000);
    else location.reload();
  };
  if (document.getElementById("waiting")) follow();
}
