// A player's latest move is kept, over a refresh too, until a state shows that the server has it.

import { forget, recall, remember } from "../../crowd/js/memory.js";
import { send } from "./connection.js";

// Somebody who was away for long has no round any more, and the server still takes their text or report.
const STILL_FITS = {
  say: ({ round }, move) => round === null || (round.id === move.round && round.stage === "speaking"),
  click: ({ round }, move) => round?.id === move.round && round.stage === "listening",
  report: ({ round }, move) => round === null || (round.id === move.round && !round.reported),
};

// Not kept over a refresh: someone who comes back later must not be dealt a round unasked.
let wish = null;

export function makeMove(move) {
  remember("move", move);
  send(move);
}

export function pendingMove(type, round) {
  const move = recall("move");
  return move?.type === type && move.round === round.id ? move : null;
}

export function dropMove() {
  if (recall("move")) forget("move");
}

export function askForRound({ round }, { alone = false } = {}) {
  wish = { type: "ready", after: round?.id ?? null, alone };
  send(wish);
}

export function rest() {
  wish = { type: "rest" };
  send(wish);
}

export function reconcile(state, isNewSocket) {
  const move = recall("move");
  if (move && !STILL_FITS[move.type](state, move)) dropMove();
  if (isNewSocket) for (const message of [recall("move"), wish]) if (message) send(message);
  wish = null;
}
