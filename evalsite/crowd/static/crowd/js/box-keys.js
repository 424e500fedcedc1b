// Making a box with the arrow keys.

import { clamp, moved } from "./boxes.js";

export const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS_ACROSS = 100;

export function isArrow(event) {
  return event.key in DIRECTIONS;
}

/** The same for every picture, so that it says nothing about the target. */
export function startingBox({ width, height }) {
  return [width * 0.375, height * 0.375, width * 0.25, height * 0.25];
}

/** An arrow moves the box. With Shift it moves the bottom right corner alone. */
export function nudged(box, event, size) {
  const step = Math.max(size.width, size.height) / STEPS_ACROSS;
  const [dx, dy] = DIRECTIONS[event.key].map((sign) => sign * step);
  if (!event.shiftKey) return moved(box, [dx, dy], size);
  const [x, y, w, h] = box;
  return [x, y, clamp(w + dx, Math.min(step, w), size.width - x), clamp(h + dy, Math.min(step, h), size.height - y)];
}
