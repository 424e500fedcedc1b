// Keeps Browse's ticked targets in the address and in its links, so that they last from page to page.

const form = document.getElementById("search");

function withTicks(address, ticks) {
  const url = new URL(address);
  url.searchParams.delete("tick");
  for (const tick of ticks) url.searchParams.append("tick", tick);
  return url.href;
}

function keep() {
  const ticks = new FormData(form).getAll("tick");
  history.replaceState(null, "", withTicks(location.href, ticks));
  for (const link of document.querySelectorAll("[data-keeps-ticks], .pager a")) link.href = withTicks(link.href, ticks);
  for (const count of document.querySelectorAll("[data-ticks]")) count.textContent = ticks.length;
}

document.addEventListener("change", ({ target }) => {
  if (target.name === "tick") keep();
});
addEventListener("pageshow", keep);
