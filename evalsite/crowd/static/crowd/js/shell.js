// The frame around every screen: swapping screens, progress, notices and help.

import { gettext } from "./i18n.js";

const main = document.querySelector("main");
const SETTLING = 400;
let settled;
let clickedOnThisScreen = false;

export const help = document.getElementById("help");
export const studyKey = main.dataset.key;
/** Set only for someone who came through a posting, and is paid. */
export const paidRoute = main.dataset.join;

export function fromTemplate(id) {
  return document.importNode(document.getElementById(id).content.firstElementChild, true);
}

export function show(screen, { progress, notice } = {}) {
  help.close();
  main.replaceChildren(screen);
  showProgress(progress);
  showNotice(notice);
  main.querySelector("[data-focus]")?.focus({ preventScroll: true });
  settle();
}

/** Ignores presses for a moment, because what is under the pointer has just changed. */
export function settle() {
  clickedOnThisScreen = false;
  main.classList.add("settling");
  clearTimeout(settled);
  settled = setTimeout(() => main.classList.remove("settling"), SETTLING);
}

/** Resolves to the value of the button that the worker presses on this screen. */
export function pressed(screen) {
  return new Promise((resolve) => {
    for (const button of screen.querySelectorAll("button[value]")) {
      button.addEventListener("click", () => resolve(button.value));
    }
  });
}

/** Shows that something is loading, unless it is so quick that the screen would only flicker. */
export async function waitFor(promise, progress) {
  if (main.firstElementChild) main.firstElementChild.inert = true;
  const timer = setTimeout(() => show(fromTemplate("waiting"), { progress }), 250);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
  }
}

export function showNotice(text) {
  const notice = document.getElementById("notice");
  if (notice.textContent !== (text ?? "")) notice.textContent = text ?? "";
  notice.hidden = !text;
}

function showProgress(progress) {
  const area = document.getElementById("progress");
  if (area) area.hidden = !progress;
  if (!progress) return;
  document.getElementById("position").textContent = progress.practice
    ? gettext("Practice %(position)s of %(total)s", progress)
    : gettext("Picture %(position)s of %(total)s", progress);
  Object.assign(area.querySelector("progress"), { max: progress.total, value: progress.position - 1 });
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// A press meant for one screen must not land on the next. Enter and Space also act through a click.
main.addEventListener(
  "click",
  (event) => {
    const endsDoubleClick = event.detail === 2 && !clickedOnThisScreen;
    if (main.classList.contains("settling") || endsDoubleClick) swallow(event);
    else clickedOnThisScreen = true;
  },
  { capture: true },
);

addEventListener(
  "keydown",
  (event) => {
    document.documentElement.classList.add("keyboard");
    if (event.key === "Enter" && event.repeat) swallow(event);
  },
  { capture: true },
);
addEventListener("pointerdown", () => document.documentElement.classList.remove("keyboard"), { capture: true });

document.getElementById("open-help").addEventListener("click", () => help.showModal());
// Left on the Help button, the focus would turn the next Enter into more help.
help.addEventListener("close", () => main.querySelector("[data-focus]")?.focus({ preventScroll: true }));
