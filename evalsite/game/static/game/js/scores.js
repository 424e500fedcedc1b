// The player's standing, in the bar at the top.

import { formatNumber, gettext, ngettext } from "../../crowd/js/i18n.js";
import { element } from "../../crowd/js/picture.js";
import { announce, write } from "./wording.js";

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
  pop.textContent = gettext("+%(points)s for an earlier description", { points: gain });
  announce(ngettext("%(count)s point for an earlier description.", "%(count)s points for an earlier description.", gain));
  setTimeout(() => pop.remove(), POP_LASTS);
}

export function showScores(state) {
  const { points, streak, credits, needed, code } = state.you;
  if (before) popLatePoints(state);
  before = state;
  scores.hidden = false;
  write(part("#points"), formatNumber(points));
  // Translators: this follows the number.
  write(part("#points + span"), ngettext("point", "points", points));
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
