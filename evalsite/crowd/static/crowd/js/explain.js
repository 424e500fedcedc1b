// Why a worker or a player cannot go on.

import { Refusal, TurnedAway } from "./api.js";
import { keepCode, showCompletion } from "./completion.js";
import { fromTemplate, pressed, show } from "./shell.js";
import { withdrawnCard } from "./withdrawal.js";

const FINAL = { repeat: "You have taken part before", withdrawn: "You have withdrawn" };

function refusalCard(error, noun) {
  const isRefusal = error instanceof Refusal;
  if (!isRefusal) reportError(error);
  const headings = {
    full: `This ${noun} is full for now`,
    paused: `This ${noun} is paused`,
    closed: `This ${noun} has ended`,
    unconfirmed: "We could not confirm your place",
    ...FINAL,
  };
  const card = fromTemplate("refused");
  card.querySelector("h2").textContent = headings[error.code] ?? `The ${noun} cannot go on`;
  card.querySelector(".reason").textContent = isRefusal
    ? error.message
    : "Something went wrong on this page. What you have sent is saved.";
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
