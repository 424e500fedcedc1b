import { isArrow, nudged, startingBox } from "../../crowd/js/box-keys.js";
import { followPointer } from "./box-pointer.js";
import { tidy } from "../../crowd/js/boxes.js";
import { showDescription } from "../../studies/js/description.js";
import { addMark, element, inPercent, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";

function hintFor({ box, corner, isUnplaced, notFound }) {
  if (notFound) return "Confirm that you can’t find it, or draw a box after all.";
  if (isUnplaced) return "Move the box with the arrow keys. Hold Shift to resize it.";
  if (box) return "Adjust the box until it fits closely, then confirm.";
  if (corner) return "Now pick the opposite corner, or drag to draw the box.";
  return "Drag on the picture to draw a box around it.";
}

function inWords(box, size) {
  const [x, y, w, h] = inPercent(box, size).map(Math.round);
  return `Box from ${x}% to ${x + w}% across, and ${y}% to ${y + h}% down.`;
}

function say(line, text) {
  if (line.textContent !== text) line.textContent = text;
}

export function locate(step, image, draft, changed) {
  const form = fromTemplate("locate");
  const part = (selector) => form.querySelector(selector);
  const picture = mountPicture(form, image, step.image, "The picture to search");
  const { frame, size } = picture;
  const boxMark = addMark(picture, "own");
  const cornerMark = addMark(picture, "corner");
  const cannotFind = part(".toggle input");
  let state = draft ?? {};

  function render(preview = null) {
    const box = state.notFound ? null : state.box;
    placeMark(picture, boxMark, preview ?? box);
    placeMark(picture, cornerMark, state.corner && [...state.corner, 0, 0]);
    boxMark.classList.toggle("unplaced", Boolean(state.isUnplaced && !preview));
    form.classList.toggle("not-found", Boolean(state.notFound && !preview));
    cannotFind.checked = Boolean(state.notFound);
    part(".clear").disabled = !box && !state.corner;
    say(part(".hint"), hintFor(state));
    say(part(".whereabouts"), box ? inWords(box, size) : "");
  }

  function commit(next) {
    state = next;
    render();
    changed();
  }

  // The box is kept out of sight, so that a slip on this button can be undone.
  const setNotFound = (notFound) => commit({ ...state, corner: null, notFound });
  const visible = () => (state.notFound ? {} : state);

  function clear() {
    commit({});
    frame.focus();
  }

  function onArrow(event) {
    const { box, isUnplaced } = visible();
    frame.focus({ preventScroll: true });
    // The starting box is no answer until a further, separate press has placed it.
    if (!box) commit({ box: startingBox(size), isUnplaced: true });
    else if (!(isUnplaced && event.repeat)) commit({ box: nudged(box, event, size) });
  }

  showDescription(part(".description"), step.text);
  for (let corner = 0; corner < 4; corner++) element("i", "handle", boxMark);
  frame.tabIndex = 0;
  frame.toggleAttribute("data-focus");
  frame.setAttribute("role", "application");
  frame.setAttribute("aria-label", "Draw a box on the picture");
  frame.setAttribute("aria-describedby", "description keys");
  followPointer(picture, { state: visible, preview: render, commit });
  cannotFind.addEventListener("change", () => setNotFound(cannotFind.checked));
  part(".clear").addEventListener("click", clear);
  render();

  return {
    form,
    draft: () => state,

    answer() {
      if (state.notFound) return { box: null };
      return state.box && !state.isUnplaced ? { box: tidy(state.box) } : null;
    },

    pointOut() {
      frame.focus();
      return state.isUnplaced
        ? "Move the box onto the object first."
        : "Draw a box first, or choose “I can’t find it”.";
    },

    onKey(event) {
      if (isArrow(event) && !event.target.closest(".prompt")) onArrow(event);
      else if (["Delete", "Backspace", "Escape"].includes(event.key)) clear();
      else if (event.key.toLowerCase() !== "n") return false;
      else if (!event.repeat) setNotFound(!state.notFound);
      return true;
    },
  };
}
