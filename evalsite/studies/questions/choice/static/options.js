// Options to tick, for every type of question that has some. Their styles are in this folder too.

import { element } from "../../crowd/js/picture.js";

/** Adds a radio button or a checkbox, which shows its number key if it has one, and returns the input. */
export function addOption(list, label, key, properties) {
  const option = element("label", "option", list);
  const input = Object.assign(element("input", "", option), properties);
  Object.assign(element("span", "", option), { textContent: label, dir: "auto" });
  if (key <= 9) Object.assign(element("kbd", "for-keys", option), { textContent: key }).setAttribute("aria-hidden", true);
  return input;
}

/** Sets an input as a click would. */
export function tick(input, checked) {
  input.checked = checked;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Adds the checkbox that says "none" on purpose. Ticking it calls `clear`, and its key is 0. */
export function addNone(list, label, checked, clear, moveOn) {
  const none = addOption(list, label, 0, { type: "checkbox", checked });
  none.parentElement.classList.add("none");
  none.addEventListener("input", () => none.checked && clear());
  none.addEventListener("click", (event) => event.detail > 0 && none.checked && requestAnimationFrame(moveOn));
  return none;
}
