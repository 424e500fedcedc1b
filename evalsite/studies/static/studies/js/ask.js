// What every kind of step shares: its draft, its clock, Enter, and refusing an answer that is incomplete or unread.

import { gettext } from "../../crowd/js/i18n.js";
import { isComposing, isShortcut, isTyping } from "../../crowd/js/keys.js";
import { recall, remember } from "../../crowd/js/memory.js";
import { offerEnlarging } from "../../crowd/js/picture.js";
import { watchReading } from "../../crowd/js/reading.js";
import { show } from "../../crowd/js/shell.js";
import { DESCRIPTIONS } from "./description.js";
import { stopwatch } from "./stopwatch.js";

// Browsers ration writes to the history, so the draft is saved by the clock instead of at each change.
const SAVE_EVERY = 1000;

/**
 * Shows a step and resolves to `{step, answer, seconds}` when the worker confirms.
 *
 * `kind(step, image, draft, changed)` builds the screen, calls `changed` after each edit, and returns:
 *   form          the element, with a `.send` button and a `.missing` line
 *   answer()      the answer, or null while it is incomplete
 *   pointOut()    leads the worker to what is missing, and returns a sentence about it
 *   draft()       what to give back to it after a refresh
 *   onKey(event)  true if it used the key; it gets none while text is typed
 */
export function ask(step, image, kind) {
  const saved = recall("draft")?.step === step.id ? recall("draft") : { seconds: 0 };
  const screen = kind(step, image, saved.state, changed);
  const { form } = screen;
  const missing = form.querySelector(".missing");
  const asking = new AbortController();
  const { signal } = asking;

  function changed() {
    form.classList.toggle("complete", screen.answer() !== null);
    missing.textContent = "";
  }

  function onKey(event) {
    // In a field of one line, the browser itself would send the form.
    if (event.key === "Enter" && isTyping(event) && !isComposing(event) && event.target.matches("input")) event.preventDefault();
    if (!isShortcut(event)) return;
    if (event.key === "Enter" && !event.target.closest("button, a, summary")) {
      event.preventDefault();
      form.querySelector(".send").click();
    } else if (screen.onKey(event)) {
      event.preventDefault();
    }
  }

  changed();
  if (form.matches(".rate")) offerEnlarging(form, signal);
  show(form, step);
  const reading = watchReading(form, DESCRIPTIONS, signal, (isRead) => {
    if (isRead && form.matches(".unread")) missing.textContent = "";
    form.classList.toggle("unread", !isRead);
  });
  const seconds = stopwatch(saved.seconds, signal);
  const save = () => remember("draft", { step: step.id, seconds: seconds(), state: screen.draft() });
  const saving = setInterval(() => document.hidden || save(), SAVE_EVERY);
  addEventListener("beforeunload", save, { signal });
  document.addEventListener("visibilitychange", save, { signal });
  document.addEventListener("keydown", onKey, { signal });

  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const answer = screen.answer();
      if (answer === null) {
        missing.textContent = screen.pointOut();
        return;
      }
      if (!reading.isRead()) {
        missing.textContent = gettext("Please read to the end first.");
        reading.showMore();
        return;
      }
      save();
      clearInterval(saving);
      resolve({ step: step.id, answer, seconds: seconds() });
      asking.abort();
      form.inert = true;
    });
  });
}
