// What any console page can ask for with a data attribute. Pages work without it.

function markSection() {
  for (const link of document.querySelectorAll("[data-sections] a")) {
    const starts = [link.pathname, ...(link.dataset.also?.split(" ") ?? [])];
    const fits = (start) => (start === "/" ? location.pathname === start : location.pathname.startsWith(start));
    if (starts.some(fits)) link.setAttribute("aria-current", "page");
  }
}

const TICKS = "input[type=checkbox]";

/** Show `fresh` in place of `old` if it differs, keeping the ticks, the focus and how far tables are scrolled. */
function replace(old, fresh) {
  // Every copy of a page has another token, and each stays valid.
  const token = old.querySelector("[name=csrfmiddlewaretoken]")?.value;
  if (token) for (const field of fresh.querySelectorAll("[name=csrfmiddlewaretoken]")) field.value = token;
  if (fresh.isEqualNode(old)) return;
  const focused = old.contains(document.activeElement) && document.activeElement;
  const ticked = [...old.querySelectorAll(`${TICKS}:checked:not([data-selects])`)];
  const offsets = [...old.querySelectorAll(".scroll")].map((table) => table.scrollLeft);
  old.replaceWith(fresh);
  for (const box of fresh.querySelectorAll(TICKS)) box.checked ||= ticked.some((was) => was.isEqualNode(box));
  for (const all of fresh.querySelectorAll("[data-selects]")) all.checked = selectedBy(all).every((box) => box.checked);
  fresh.querySelectorAll(".scroll").forEach((table, index) => (table.scrollLeft = offsets[index] ?? 0));
  if (focused) [...fresh.querySelectorAll("*")].find((each) => each.isEqualNode(focused))?.focus({ preventScroll: true });
}

function selectedBy(all) {
  return [...all.form.elements].filter((box) => box.name === all.dataset.selects);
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
        const isTypedIn = old.querySelector(`:is(input, select, textarea):not(${TICKS}):focus`);
        if (fresh && !isTypedIn) replace(old, fresh);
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
  for (const box of selectedBy(target)) box.checked = target.checked;
});

// A browser can show a page from its memory on Back, and a confirmation may have been carried out by then.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("[data-fleeting]")) location.reload();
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
