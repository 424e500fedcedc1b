// Which screen a state calls for. A screen is `{element, update(state, isNewSocket), onMessage?(message)}`.

import { show, showNotice } from "../../crowd/js/shell.js";
import { drawBoards } from "./board.js";
import { home, lobby, over } from "./cards.js";
import { closeDialogs, offerCode } from "./dialogs.js";
import { roundScreen } from "./round.js";
import { hideScores, showScores } from "./scores.js";
import { noticeOf } from "./wording.js";

const CARDS = { home, lobby, over };
let current = null;

function nameFor({ phase, round, lobby }) {
  // The answer stays in view while its player pauses, or waits for the same partner.
  const lingers = current?.name === round?.id && (phase === "home" || lobby?.for === "partner");
  return round && (phase === "round" || phase === "result" || lingers) ? round.id : phase;
}

export function render(state, isNewSocket) {
  const name = nameFor(state);
  if (name !== current?.name) {
    current?.leaving.abort();
    if (state.phase === "round" || state.phase === "over") closeDialogs();
    const leaving = new AbortController();
    current = { name, leaving, ...(CARDS[name] ?? roundScreen)(state, leaving.signal) };
    show(current.element);
  }
  document.body.dataset.phase = state.phase;
  showNotice(name === "home" || name === "lobby" ? noticeOf(state) : null);
  showScores(state);
  offerCode(state);
  current.update(state, isNewSocket);
  drawBoards(state.you);
}

export function passToScreen(message) {
  current?.onMessage?.(message);
}

export function leaveScreen() {
  current?.leaving.abort();
  current = null;
  closeDialogs();
  hideScores();
}
