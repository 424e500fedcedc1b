// What screens share in which a worker looks for the described object, or gives a reason for choosing none.

import { isArrow } from "../../crowd/js/box-keys.js";
import { showDescription } from "./description.js";
import { feedbackScreen } from "./feedback.js";
import { gettext } from "../../crowd/js/i18n.js";
import { letterOf } from "../../crowd/js/keys.js";
import { addMark, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";

function say(line, text) {
  if (line.textContent !== text) line.textContent = text;
}

/**
 * Builds the screen from the template of the step's kind. Each `.toggle input` there has a reason as its
 * value, and a shortcut as its `data-shortcut`. `label` says what is to be done on the picture.
 * It calls `onReason(reason)` when one is chosen or taken back, and `onArrow(event)` and `onClear()` for keys.
 */
export function mountSearch(step, image, label, { onReason, onArrow, onClear }) {
  const form = fromTemplate(step.kind);
  const picture = mountPicture(form, image, step.image, gettext("The picture to search"));
  const toggles = [...form.querySelectorAll(".toggle input")];
  const { frame } = picture;

  showDescription(form.querySelector(".description"), step.text);
  frame.tabIndex = 0;
  frame.toggleAttribute("data-focus");
  frame.setAttribute("role", "application");
  frame.setAttribute("aria-label", label);
  frame.setAttribute("aria-describedby", "description keys");
  for (const each of toggles) each.addEventListener("change", () => onReason(each.checked ? each.value : null));

  function show({ reason, hint, whereabouts, isDimmed = Boolean(reason) }) {
    for (const each of toggles) each.checked = each.value === reason;
    form.classList.toggle("not-found", isDimmed);
    say(form.querySelector(".hint"), hint);
    say(form.querySelector(".whereabouts"), whereabouts);
  }

  function onKey(event) {
    const toggle = toggles.find((each) => each.dataset.shortcut === letterOf(event));
    if (isArrow(event) && !event.target.closest(".prompt")) {
      frame.focus({ preventScroll: true });
      onArrow(event);
    } else if (["Delete", "Backspace", "Escape"].includes(event.key)) onClear();
    else if (!toggle) return false;
    else if (!event.repeat) onReason(toggle.checked ? null : toggle.value);
    return true;
  }

  return { form, picture, show, onKey };
}

/** The screen after a practice round, with the target and any `box`. A task can mark more on its `picture`. */
export function feedback(step, image) {
  const screen = feedbackScreen(step, image);
  const { form, picture } = screen;
  showDescription(form.querySelector(".description"), step.text);
  if (step.box) placeMark(picture, addMark(picture, "own", gettext("Your box")), step.box);
  placeMark(picture, addMark(picture, "target", gettext("Intended object")), step.target);
  return screen;
}

/** Gives a pointer event's place in the picture's own pixels. The window can be resized or zoomed at any time. */
export function placeOf(event, { frame, size }) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  const point = [((event.clientX - left) * size.width) / width, ((event.clientY - top) * size.height) / height];
  return { point, pixel: size.width / width / (visualViewport?.scale ?? 1) };
}
