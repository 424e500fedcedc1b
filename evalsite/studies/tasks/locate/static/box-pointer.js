// Drawing, moving and resizing a box with a mouse, pen or finger.

import { between, gripAt, inside, moved, pulled } from "../../crowd/js/boxes.js";
import { element, inPercent } from "../../crowd/js/picture.js";
import { placeOf } from "../../studies/js/search.js";

// In screen pixels.
const SMALLEST = 4;
const REACH = { mouse: 9, pen: 12, touch: 22 };
const WOBBLE = { mouse: 3, pen: 6, touch: 8 };

/**
 * `state()` gives `{box, corner}`, where a corner is the first of two clicks.
 * `preview(box)` shows a box in the making, or the state again if null; `commit(state)` replaces the state.
 */
export function followPointer({ stage, frame, size }, { state, preview, commit }) {
  const guides = element("div", "guides", frame);
  guides.hidden = true;
  stage.classList.add("drawable");
  let drag = null;

  const measure = (event) => placeOf(event, { frame, size });

  function gripFor(event) {
    const { point, pixel } = measure(event);
    const { box } = state();
    return box && gripAt(box, point, (REACH[event.pointerType] ?? REACH.mouse) * pixel);
  }

  function dragged(point) {
    const { from, grip, box } = drag;
    const by = [point[0] - from[0], point[1] - from[1]];
    if (!grip) return between(from, point, size);
    return grip === "move" ? moved(box, by, size) : pulled(box, grip, by, size);
  }

  function hover(event) {
    const { point } = measure(event);
    const { box, corner } = state();
    const [x, y] = inPercent(point, size);
    stage.dataset.grip = gripFor(event) ?? "";
    guides.hidden = Boolean(box) || event.pointerType === "touch";
    guides.style.setProperty("--x", `${x}%`);
    guides.style.setProperty("--y", `${y}%`);
    if (corner) preview(between(corner, point, size));
  }

  function cancel() {
    drag = null;
    preview(null);
  }

  stage.addEventListener("pointerdown", (event) => {
    // A second finger begins a pinch, which must leave the box as it was.
    if (!event.isPrimary || event.button !== 0) return cancel();
    drag = { id: event.pointerId, from: measure(event).point, grip: gripFor(event), box: state().box };
    stage.setPointerCapture(event.pointerId);
  });

  // Keeps the focus on the picture, and text unselected, when a drag starts in the margin.
  stage.addEventListener("mousedown", (event) => {
    event.preventDefault();
    frame.focus({ preventScroll: true });
  });

  stage.addEventListener("pointermove", (event) => {
    if (!drag) return hover(event);
    if (event.pointerId !== drag.id) return;
    const { point, pixel } = measure(event);
    const distance = Math.hypot(point[0] - drag.from[0], point[1] - drag.from[1]) / pixel;
    drag.hasMoved ||= distance > (WOBBLE[event.pointerType] ?? WOBBLE.mouse);
    guides.hidden = true;
    if (drag.hasMoved) preview(dragged(point));
  });

  stage.addEventListener("pointerup", (event) => {
    if (event.pointerId !== drag?.id) return;
    const { point, pixel } = measure(event);
    const { box, corner } = state();
    const made = drag.hasMoved ? dragged(point) : corner && between(corner, point, size);
    const isOnPicture = inside(point, size).every((value, axis) => value === point[axis]);
    const isFirstCorner = !drag.hasMoved && !box && isOnPicture;
    cancel();
    guides.hidden = true;
    if (made && Math.min(made[2], made[3]) >= SMALLEST * pixel) commit({ box: made });
    else if (isFirstCorner) commit({ corner: point });
  });

  // Chromium takes a quick stroke for an unseen fling, and would spend the next tap on stopping it.
  stage.addEventListener("touchmove", (event) => drag?.hasMoved && event.preventDefault(), { passive: false });

  stage.addEventListener("pointercancel", cancel);
  stage.addEventListener("pointerleave", () => (guides.hidden = true));
}
