import { nudged, startingBox } from "../../crowd/js/box-keys.js";
import { followPointer } from "./box-pointer.js";
import { tidy } from "../../crowd/js/boxes.js";
import { gettext } from "../../crowd/js/i18n.js";
import { addMark, element, inPercent, placeMark } from "../../crowd/js/picture.js";
import { mountSearch } from "../../studies/js/search.js";

function hintFor({ box, corner, isUnplaced, reason }) {
  if (reason === "several") return gettext("Confirm that several things fit, or draw a box after all.");
  if (reason) return gettext("Confirm that you can’t find it, or draw a box after all.");
  if (isUnplaced) return gettext("Move the box with the arrow keys. Hold Shift to resize it.");
  if (box) return gettext("Adjust the box until it fits closely, then confirm.");
  if (corner) return gettext("Now pick the opposite corner, or drag to draw the box.");
  return gettext("Drag on the picture to draw a box around it.");
}

function inWords(box, size) {
  const [x, y, w, h] = inPercent(box, size).map(Math.round);
  const [left, right, top, bottom] = [x, x + w, y, y + h].map((share) => `${share}%`);
  return gettext("Box from %(left)s to %(right)s across, and %(top)s to %(bottom)s down.", { left, right, top, bottom });
}

export function locate(step, image, draft, changed) {
  const label = gettext("Draw a box on the picture");
  const { form, picture, show, onKey } = mountSearch(step, image, label, { onReason, onArrow, onClear });
  const { frame, size } = picture;
  const boxMark = addMark(picture, "own");
  const cornerMark = addMark(picture, "corner");
  const clear = form.querySelector(".clear");
  let state = draft ?? {};
  const visible = () => (state.reason ? {} : state);

  function render(preview = null) {
    const { box } = visible();
    const { reason } = state;
    placeMark(picture, boxMark, preview ?? box);
    placeMark(picture, cornerMark, state.corner && [...state.corner, 0, 0]);
    boxMark.classList.toggle("unplaced", Boolean(state.isUnplaced && !preview));
    clear.disabled = !box && !state.corner;
    const whereabouts = box ? inWords(box, size) : "";
    show({ reason, hint: hintFor(state), whereabouts, isDimmed: Boolean(reason && !preview) });
  }

  function commit(next) {
    state = next;
    render();
    changed();
  }

  // The box is kept out of sight, so that a slip on a button can be undone.
  function onReason(reason) {
    commit({ ...state, corner: null, reason });
  }

  function onClear() {
    commit({});
    frame.focus();
  }

  function onArrow(event) {
    const { box, isUnplaced } = visible();
    // The starting box is no answer until a further, separate press has placed it.
    if (!box) commit({ box: startingBox(size), isUnplaced: true });
    else if (!(isUnplaced && event.repeat)) commit({ box: nudged(box, event, size) });
  }

  for (let corner = 0; corner < 4; corner++) element("i", "handle", boxMark);
  followPointer(picture, { state: visible, preview: render, commit });
  clear.addEventListener("click", onClear);
  render();

  return {
    form,
    onKey,
    draft: () => state,

    answer() {
      if (state.reason) return state.reason === "several" ? { box: null, reason: state.reason } : { box: null };
      return state.box && !state.isUnplaced ? { box: tidy(state.box) } : null;
    },

    pointOut() {
      frame.focus();
      return state.isUnplaced
        ? gettext("Move the box onto the object first.")
        : gettext("Draw a box first, or choose “I can’t find it”.");
    },
  };
}
