// What every kind of step shares: its draft, its clock, Enter, and refusing an incomplete answer.

import { recall, remember } from "../../crowd/js/memory.js";
import { show } from "../../crowd/js/shell.js";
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
 *   onKey(event)  true if it used the key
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
    if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && !event.target.closest("button")) {
      event.preventDefault();
      form.querySelector(".send").click();
    } else if (screen.onKey(event)) {
      event.preventDefault();
    }
  }

  changed();
  show(form, step);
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
      save();
      clearInterval(saving);
      resolve({ step: step.id, answer, seconds: seconds() });
      asking.abort();
      form.inert = true;
    });
  });
}
