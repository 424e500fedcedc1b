// The end of a round: the verdict, the answer on the picture, and going on.

import { clamp } from "../../crowd/js/boxes.js";
import { gettext, ngettext } from "../../crowd/js/i18n.js";
import { settle } from "../../crowd/js/shell.js";
import { isCodeUnseen, isDialogOpen, openCode } from "./dialogs.js";
import { askForRound, rest } from "./moves.js";
import { place } from "./scene.js";
import { announce, verdictOf, write } from "./wording.js";

const LINGER = 3000;

function withRoomToRise({ click: [x, y], image: { width, height } }) {
  return [clamp(x, 0.15 * width, 0.85 * width), Math.max(y, 0.45 * height)];
}

export function result(view, signal) {
  const { part, element } = view;
  let hasEnded = false;
  let advancing;

  function hold() {
    clearTimeout(advancing);
    element.classList.remove("advancing");
  }

  function goOn() {
    hold();
    if (isCodeUnseen(view.state)) openCode();
    else askForRound(view.state);
  }

  function reveal({ round, notice, you }) {
    const [heading, detail] = verdictOf(round);
    const run = gettext("That’s %(count)s in a row!", { count: you.streak });
    element.dataset.outcome = round.outcome;
    write(part(".verdict h3"), heading);
    write(part(".verdict p"), round.outcome === "success" && you.streak > 1 ? `${detail} ${run}` : detail);
    part(".unsaid").hidden = round.text !== null;
    write(part(".gain"), round.points ? `+${round.points}` : "");
    announce(`${heading} ${detail} ${round.points ? ngettext("%(count)s point", "%(count)s points", round.points) : ""}`);
    settle();
    // An absent player who was dealt round after round would waste a partner's time in each.
    if (!view.hasActed || notice?.startsWith("you-were") || isCodeUnseen(view.state) || isDialogOpen()) return;
    element.style.setProperty("--linger", `${LINGER}ms`);
    element.classList.add("advancing");
    advancing = setTimeout(() => (document.hidden || isDialogOpen() ? hold() : goOn()), LINGER);
  }

  function update() {
    const { round, phase, partner } = view.state;
    const isWaiting = phase === "lobby";
    part(".verdict").hidden = part(".next").hidden = round.stage !== "ended";
    if (round.stage !== "ended") return;
    if (!hasEnded) reveal(view.state);
    hasEnded = true;
    if (isWaiting) hold();
    element.classList.toggle("held", isWaiting || partner !== null);
    part(".alone").hidden = !isWaiting;
    part(".next").setAttribute("aria-disabled", isWaiting);
    write(part(".next"), isWaiting ? gettext("Waiting…") : gettext("Next round"));
    if (!view.picture) return;
    place(view.picture, "click", round.click);
    if (round.points && round.click) write(place(view.picture, "pop", withRoomToRise(round)), `+${round.points}`);
  }

  part(".next").addEventListener("click", goOn);
  part(".alone").addEventListener("click", () => askForRound(view.state, { alone: true }));
  part(".rest").addEventListener("click", () => {
    hold();
    rest();
    part(".next").focus();
  });
  part(".report").addEventListener("click", hold);
  signal.addEventListener("abort", hold);

  return { update, control: () => (hasEnded ? part(".next") : null) };
}
