// The screens between rounds.

import { showCompletion } from "../../crowd/js/completion.js";
import { fromTemplate, showNotice } from "../../crowd/js/shell.js";
import { paintAvatar } from "./board.js";
import { askForRound, rest } from "./moves.js";
import { count, write } from "./wording.js";

const ENDINGS = {
  closed: ["This game has ended", "Thank you for playing. Your rounds are saved."],
  paused: ["This game is paused", "Your points are saved. Please try again later."],
  done: ["That is all your rounds", "Thank you for playing."],
  exhausted: ["You have played everything for now", "Your points are saved. More may come as others play."],
};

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
    onMessage: ({ type, message }) => type === "refused" && showNotice(`Your description was not kept. ${message}`),
  };
}

export function lobby(first, signal) {
  const { element, part } = card("lobby", first);
  let endsAt;
  function tick() {
    const left = count(Math.max(1, Math.ceil((endsAt - performance.now()) / 1000)), "second");
    for (const wait of element.querySelectorAll(".wait")) write(wait, left);
  }
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));
  part(".rest").onclick = rest;

  function update(state) {
    const headings = {
      anyone: "Looking for a partner",
      finishing: "A partner is finishing a round",
      partner: `Waiting for ${state.partner?.nickname ?? "your partner"}`,
      work: "Waiting for a round to come free",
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
    if (hasAsked) write(part(".asked"), "Nothing new yet.");
    part(".go").onclick = () => {
      hasAsked = true;
      write(part(".asked"), "Asking…");
      askForRound(state);
    };
  }
  return { element, update };
}
