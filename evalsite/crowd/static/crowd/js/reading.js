// Making sure that a text which does not fit its place is shown to its end.

import { gettext } from "./i18n.js";
import { element } from "./picture.js";

// Scroll positions are rounded, and text is laid out in fractions of a pixel.
const SLACK = 2;

/** What can scroll the text out of sight, from the inside out. The last is the page itself. */
function panesOf(text) {
  const panes = [];
  for (let each = text; each && each !== document.body; each = each.parentElement) {
    if (/auto|scroll/.test(getComputedStyle(each).overflowY)) panes.push(each);
  }
  return [...panes, document.documentElement];
}

/** How far a pane must scroll to show the text's end above `margin`: down if positive, and 0 if it is in sight. */
function distance(text, pane, margin) {
  const top = pane === document.documentElement ? 0 : pane.getBoundingClientRect().top + pane.clientTop;
  const end = text.getBoundingClientRect().bottom - top;
  const room = pane.clientHeight;
  const canGoOn = pane.scrollTop + room < pane.scrollHeight - SLACK;
  if (canGoOn && end > room - margin + SLACK) return end - room + margin;
  return end < SLACK && pane.scrollTop > 0 ? end - room + margin : 0;
}

function makeCue(onPress) {
  const cue = Object.assign(document.createElement("div"), { className: "read-on" });
  const button = element("button", "", cue);
  Object.assign(button, { type: "button", textContent: gettext("Read on"), onclick: onPress });
  return cue;
}

/**
 * Watches the texts that match `selector` on a screen, and puts a cue under one whose end is unseen.
 * `changed(isRead)` is called whenever it has looked. It returns:
 *   isRead()    whether the end of every text has been in sight
 *   showMore()  scrolls towards the first end that has not, by a little less than its pane holds
 */
export function watchReading(screen, selector, signal, changed = () => {}) {
  const read = new WeakMap();
  const cue = makeCue(showMore);
  const cueHeight = () =>
    cue.isConnected ? cue.firstChild.offsetHeight + parseFloat(getComputedStyle(cue.parentElement).paddingBottom) : 0;
  const paneHiding = (text, margin) => panesOf(text).find((pane) => distance(text, pane, margin) !== 0);
  const isInSight = (text, margin) => getComputedStyle(text).visibility === "visible" && !paneHiding(text, margin);
  const unread = () =>
    [...screen.querySelectorAll(selector)].filter((text) => text.getClientRects().length && read.get(text) !== text.textContent);

  function placeCue(pane) {
    if (pane === cue.parentElement) return;
    if (cue.contains(document.activeElement)) screen.querySelector("[data-focus]")?.focus({ preventScroll: true });
    if (pane && screen.contains(pane)) pane.append(cue);
    else cue.remove();
  }

  function look() {
    const texts = unread();
    // The cue covers the foot of its pane, unless it is about to go.
    const margin = texts.every((text) => isInSight(text, 0)) ? 0 : cueHeight();
    for (const text of texts) if (isInSight(text, margin)) read.set(text, text.textContent);
    const [next] = unread();
    placeCue(next && paneHiding(next, margin));
    changed(!next);
    return !next;
  }

  function showMore() {
    const [text] = unread();
    const pane = text && paneHiding(text, cueHeight());
    if (!pane) return;
    const page = Math.max(pane.clientHeight - 1.5 * cueHeight(), pane.clientHeight / 3);
    pane.scrollBy(0, Math.ceil(Math.min(distance(text, pane, cueHeight()), page)));
    look();
  }

  const sizes = new ResizeObserver(() => requestAnimationFrame(() => signal.aborted || look()));
  for (const part of [screen, ...screen.children, ...screen.querySelectorAll(selector)]) sizes.observe(part);
  signal.addEventListener("abort", () => sizes.disconnect());
  document.addEventListener("scroll", look, { capture: true, passive: true, signal });
  return { isRead: look, showMore };
}
