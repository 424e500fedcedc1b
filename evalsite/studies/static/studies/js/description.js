import { gettext } from "../../crowd/js/i18n.js";

// In characters. A line break takes about as much room as half a line does.
const LONG = 80;
const VERY_LONG = 240;
const LINE_BREAK = 25;

export const DESCRIPTIONS = "[data-description]";

/** Fills an element with a description. Its step cannot be confirmed until the element's end has been in sight. */
export function showDescription(element, text) {
  const isAbsent = text.trim() === "";
  const length = text.length + LINE_BREAK * (text.split("\n").length - 1);
  element.textContent = isAbsent ? gettext("No description was given.") : text;
  element.toggleAttribute("data-description", true);
  element.classList.toggle("absent", isAbsent);
  element.classList.toggle("long", length > LONG);
  element.classList.toggle("very-long", length > VERY_LONG);
}
