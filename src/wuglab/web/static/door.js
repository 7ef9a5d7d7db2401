// Browsers never send what follows the # of a link, so the token reaches the server in a form instead.
function join() {
  const token = location.hash.slice(1);
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  const form = document.getElementById("join");
  form.elements.link.value = token;
  form.submit();
}
addEventListener("hashchange", join);
join();
