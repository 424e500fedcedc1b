// The screens between rounds.

import { showCompletion } from "../../crowd/js/completion.js";
import { gettext, ngettext } from "../../crowd/js/i18n.js";
import { fromTemplate, showNotice } from "../../crowd/js/shell.js";
import { paintAvatar } from "./board.js";
import { askForRound, rest } from "./moves.js";
import { write } from "./wording.js";

const ENDINGS = {
  closed: [gettext("This game has ended"), gettext("Thank you for playing. Your rounds are saved.")],
  paused: [gettext("This game is paused"), gettext("Your points are saved. Please try again later.")],
  done: [gettext("That is all your rounds"), gettext("Thank you for playing.")],
  exhausted: [gettext("You have played everything for now"), gettext("Your points are saved. More may come as others play.")],
};
const NOT_KEPT = gettext("Your description was not kept.");

function card(id, { you }) {
  const element = fromTemplate(id);
  const part = (selector) => element.querySelector(selector);
  if (part(".you")) {
    paintAvatar(part(".you"), you.nickname);
    part(".nickname").textContent = you.nickname;
  }
  return { element, part };
}

export function home(first) {
  const { element, part } = card("home", first);
  return {
    element,
    update: (state) => (part(".go").onclick = () => askForRound(state)),
    // Only a description that was sent late can be refused here.
    onMessage: ({ type, message }) => type === "refused" && showNotice(`${NOT_KEPT} ${message}`),
  };
}

function promise(seconds, isPaid) {
  return isPaid
    ? ngettext(
        "Please keep this page open: within %(count)s second you get a round or your pay.",
        "Please keep this page open: within %(count)s seconds you get a round or your pay.",
        seconds,
      )
    : ngettext(
        "Please keep this page open: within %(count)s second you get a round or your code.",
        "Please keep this page open: within %(count)s seconds you get a round or your code.",
        seconds,
      );
}

export function lobby(first, signal) {
  const { element, part } = card("lobby", first);
  let endsAt;
  function tick() {
    const left = Math.max(1, Math.ceil((endsAt - performance.now()) / 1000));
    const start = ngettext("Your round starts within %(count)s second.", "Your round starts within %(count)s seconds.", left);
    write(part(".for-partner .wait"), start);
    write(part(".for-work .wait"), promise(left, part(".for-work .wait").dataset.paid));
  }
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));
  part(".rest").onclick = rest;

  function update(state) {
    const headings = {
      anyone: gettext("Looking for a partner"),
      finishing: gettext("A partner is finishing a round"),
      partner: state.partner
        ? gettext("Waiting for %(name)s", { name: state.partner.nickname })
        : gettext("Waiting for your partner"),
      work: gettext("Waiting for a round to come free"),
    };
    const isForWork = state.lobby.for === "work";
    part(".for-partner").hidden = part(".alone").hidden = isForWork;
    part(".for-work").hidden = !isForWork;
    write(part("h2"), headings[state.lobby.for]);
    if (state.partner) paintAvatar(part(".other"), state.partner.nickname);
    part(".alone").onclick = () => askForRound(state, { alone: true });
    endsAt = performance.now() + 1000 * state.lobby.seconds_left;
    tick();
  }
  return { element, update };
}

export function over(first) {
  const { element, part } = card("over", first);
  let hasAsked = false;

  function update(state) {
    const [heading, reason] = ENDINGS[state.over];
    write(part("h2"), heading);
    write(part(".reason"), reason);
    part(".earned").hidden = state.you.code === null;
    if (state.you.code && part(".code").textContent !== state.you.code) showCompletion(element, state.you.code);
    part(".card-actions").hidden = ["closed", "done"].includes(state.over);
    if (hasAsked) write(part(".asked"), gettext("Nothing new yet."));
    part(".go").onclick = () => {
      hasAsked = true;
      write(part(".asked"), gettext("Asking…"));
      askForRound(state);
    };
  }
  return { element, update };
}
