// Marking one place on the picture, with a mouse, pen or finger, or with the arrow keys.

import { DIRECTIONS } from "../../crowd/js/box-keys.js";
import { inside, tidy } from "../../crowd/js/boxes.js";
import { gettext } from "../../crowd/js/i18n.js";
import { addMark, inPercent, placeMark } from "../../crowd/js/picture.js";
import { start } from "../../studies/js/main.js";
import { rate } from "../../studies/js/rate.js";
import { feedback, mountSearch, placeOf } from "../../studies/js/search.js";

const STEPS_ACROSS = 100;
const STRIDE = 8;

function hintFor({ at, isUnplaced, reason }) {
  if (reason === "several") return gettext("Confirm that several things fit, or mark one after all.");
  if (reason) return gettext("Confirm that nothing fits, or mark something after all.");
  if (isUnplaced) return gettext("Move the mark with the arrow keys. Hold Shift for longer steps.");
  if (at) return gettext("Confirm, or choose another place to move the mark.");
  return gettext("Click or tap on it, well inside its outline.");
}

function inWords(at, size) {
  const [left, top] = inPercent(at, size).map((share) => `${Math.round(share)}%`);
  return gettext("Mark at %(left)s across and %(top)s down.", { left, top });
}

/** Calls `place(point)` when a press ends on the picture. A pinch or a scroll marks nothing. */
function followPresses(picture, place) {
  const { frame, size } = picture;
  let pressed = null;
  frame.addEventListener("pointerdown", (event) => {
    pressed = event.isPrimary && event.button === 0 ? event.pointerId : null;
  });
  frame.addEventListener("pointerup", (event) => {
    if (event.pointerId === pressed) place(inside(placeOf(event, picture).point, size));
    pressed = null;
  });
}

function point(step, image, draft, changed) {
  const label = gettext("Mark a place on the picture");
  const { form, picture, show, onKey } = mountSearch(step, image, label, { onReason, onArrow, onClear });
  const { frame, size } = picture;
  const mark = addMark(picture, "pin");
  let state = draft ?? {};
  const visible = () => (state.reason ? {} : state);

  function render() {
    const { at } = visible();
    placeMark(picture, mark, at && [...at, 0, 0]);
    mark.classList.toggle("unplaced", Boolean(state.isUnplaced));
    show({ reason: state.reason, hint: hintFor(state), whereabouts: at ? inWords(at, size) : "" });
  }

  function commit(next) {
    state = next;
    render();
    changed();
  }

  // The mark is kept out of sight, so that a slip on a button can be undone.
  function onReason(reason) {
    commit({ ...state, reason });
  }

  function onClear() {
    commit({});
    frame.focus();
  }

  function onArrow(event) {
    const { at, isUnplaced } = visible();
    const length = ((event.shiftKey ? STRIDE : 1) * Math.max(size.width, size.height)) / STEPS_ACROSS;
    const moved = (sign, axis) => at[axis] + sign * length;
    // The mark starts in the middle, and is no answer until a further, separate press has placed it.
    if (!at) commit({ at: [size.width / 2, size.height / 2], isUnplaced: true });
    else if (!(isUnplaced && event.repeat)) commit({ at: inside(DIRECTIONS[event.key].map(moved), size) });
  }

  followPresses(picture, (at) => commit({ at }));
  render();

  return {
    form,
    onKey,
    draft: () => state,

    answer() {
      if (state.reason) return { point: null, reason: state.reason };
      return state.at && !state.isUnplaced ? { point: tidy(state.at) } : null;
    },

    pointOut() {
      frame.focus();
      return state.isUnplaced
        ? gettext("Move the mark onto the object first.")
        : gettext("Mark the object first, or choose “Nothing fits” or “Several fit”.");
    },
  };
}

/** Adds the worker's own mark to a kind of screen that follows the search. */
function withMark(kind) {
  return (step, ...rest) => {
    const screen = kind(step, ...rest);
    const { picture } = screen;
    if (step.point) placeMark(picture, addMark(picture, "pin", gettext("Your mark")), [...step.point, 0, 0]);
    return screen;
  };
}

start({ point, rate: withMark(rate), feedback: withMark(feedback) });
