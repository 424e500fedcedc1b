// What any console page can ask for with a data attribute. Pages work without it.

function markSection() {
  for (const link of document.querySelectorAll("[data-sections] a")) {
    const starts = [link.pathname, ...(link.dataset.also?.split(" ") ?? [])];
    const fits = (start) => (start === "/" ? location.pathname === start : location.pathname.startsWith(start));
    if (starts.some(fits)) link.setAttribute("aria-current", "page");
  }
}

/** An element with an id and `data-live` is fetched again every few seconds, for as long as it has both. */
async function refresh() {
  const live = [...document.querySelectorAll("[id][data-live]")];
  if (live.length === 0) return;
  try {
    if (!document.hidden) {
      const reply = await fetch(location.href, { cache: "no-store" });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      for (const old of live) {
        const fresh = page.getElementById(old.id);
        const isInUse = old.contains(document.activeElement) && document.activeElement.matches("input, select, textarea");
        if (fresh && !isInUse && !fresh.isEqualNode(old)) old.replaceWith(fresh);
      }
    }
  } catch {
    // The server is restarting; the next turn tries again.
  }
  setTimeout(refresh, 1000 * Number(live[0].dataset.live || 3));
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.selects) return;
  for (const box of target.form.elements) if (box.name === target.dataset.selects) box.checked = target.checked;
});

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset?.copies);
  if (!source) return;
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent.trim()).then(
    () => (target.textContent = "Copied"),
    () => null,
  );
});

markSection();
document.querySelector("[aria-invalid=true]")?.focus();
setTimeout(refresh, 1000);
