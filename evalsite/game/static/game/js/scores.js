// The player's standing, in the bar at the top.

import { element } from "../../crowd/js/picture.js";
import { announce, count, write } from "./wording.js";

const scores = document.getElementById("scores");
const part = (selector) => scores.querySelector(selector);
const POP_LASTS = 4000;
let before = null;

/** Points that the round on screen does not explain come from a description that was kept for later. */
function popLatePoints({ you, round }) {
  const hasJustEnded = round?.outcome && !(before.round?.id === round.id && before.round.outcome);
  const gain = you.points - before.you.points - (hasJustEnded ? round.points : 0);
  if (gain <= 0) return;
  const pop = element("span", "late", part(".total"));
  pop.textContent = `+${gain} for an earlier description`;
  announce(`${count(gain, "point")} for an earlier description.`);
  setTimeout(() => pop.remove(), POP_LASTS);
}

export function showScores(state) {
  const { points, streak, credits, needed, code } = state.you;
  if (before) popLatePoints(state);
  before = state;
  scores.hidden = false;
  write(part("#points"), points);
  write(part("#streak b"), streak);
  part("#streak").hidden = streak < 2;
  write(part("#credits b"), `${credits}/${needed}`);
  Object.assign(part("progress"), { max: needed, value: credits });
  part("#credits").hidden = code !== null;
  part("#open-code").hidden = code === null;
}

export function hideScores() {
  scores.hidden = true;
  before = null;
}
