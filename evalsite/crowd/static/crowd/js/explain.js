// Why a worker or a player cannot go on.

import { Refusal, TurnedAway } from "./api.js";
import { keepCode, showCompletion } from "./completion.js";
import { gettext } from "./i18n.js";
import { fromTemplate, pressed, show } from "./shell.js";
import { withdrawnCard } from "./withdrawal.js";

const FINAL = { repeat: gettext("You have taken part before"), withdrawn: gettext("You have withdrawn") };
const HEADINGS = {
  study: {
    full: gettext("This study is full for now"),
    paused: gettext("This study is paused"),
    closed: gettext("This study has ended"),
    other: gettext("The study cannot go on"),
  },
  game: {
    full: gettext("This game is full for now"),
    paused: gettext("This game is paused"),
    closed: gettext("This game has ended"),
    other: gettext("The game cannot go on"),
  },
};

function refusalCard(error, noun) {
  const isRefusal = error instanceof Refusal;
  if (!isRefusal) reportError(error);
  const headings = { ...HEADINGS[noun], unconfirmed: gettext("We could not confirm your place"), ...FINAL };
  const card = fromTemplate("refused");
  card.querySelector("h2").textContent = headings[error.code] ?? headings.other;
  card.querySelector(".reason").textContent = isRefusal
    ? error.message
    : gettext("Something went wrong on this page. What you have sent is saved.");
  card.querySelector(".card-actions").hidden = error.code in FINAL;
  return card;
}

function turnedAwayCard({ completionCode, withdrawn }) {
  keepCode(completionCode);
  if (withdrawn) return withdrawnCard("unknown");
  const card = fromTemplate("turned-away");
  showCompletion(card, completionCode);
  return card;
}

/** Resolves if they ask to try again. */
export function explain(error, noun) {
  const card = error instanceof TurnedAway ? turnedAwayCard(error) : refusalCard(error, noun);
  show(card);
  return pressed(card);
}
