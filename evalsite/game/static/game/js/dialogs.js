// What opens over the game: the leaderboard, the completion code, and confirming a report.

import { keepCode, showCompletion } from "../../crowd/js/completion.js";
import { ngettext } from "../../crowd/js/i18n.js";
import { recall, remember } from "../../crowd/js/memory.js";
import { rest } from "./moves.js";

const [leaders, finished, report] = ["leaders", "finished", "report"].map((id) => document.getElementById(id));
const withdrawing = document.getElementById("withdraw");
// Long enough to see how the round ended.
const CODE_DELAY = 1200;
let latest = null;
let opening = null;

export const isDialogOpen = () => document.querySelector("dialog[open]") !== null;
export const isCodeUnseen = ({ you }) => you.code !== null && recall("code") !== you.code;

/** Clears the way for a new screen. Only the player closes the question whether to withdraw. */
export function closeDialogs() {
  clearTimeout(opening);
  opening = null;
  for (const dialog of document.querySelectorAll("dialog[open]:not(#withdraw)")) dialog.close("");
}

export function openCode() {
  const { code, points } = latest.you;
  closeDialogs();
  if (withdrawing.open) return;
  if (latest.phase === "lobby") rest();
  remember("code", code);
  showCompletion(finished, code);
  finished.querySelector(".standing").textContent = ngettext("%(count)s point so far.", "%(count)s points so far.", points);
  finished.showModal();
}

/** Opens the code by itself once, and never over a running round. The last screen shows it anyway. */
export function offerCode(state) {
  latest = state;
  keepCode(state.you.code);
  if (isCodeUnseen(state) && !["round", "over"].includes(state.phase)) opening ??= setTimeout(openCode, CODE_DELAY);
}

export function confirmReport(text, onConfirm) {
  report.querySelector("blockquote").textContent = text;
  report.querySelector("[value=report]").onclick = onConfirm;
  report.showModal();
}

document.getElementById("open-board").addEventListener("click", () => leaders.showModal());
document.getElementById("open-code").addEventListener("click", openCode);
withdrawing.addEventListener("close", () => latest && !recall("withdrawal") && offerCode(latest));
for (const dialog of [leaders, finished, report, withdrawing]) {
  dialog.addEventListener("close", () => document.querySelector("main [data-focus]")?.focus({ preventScroll: true }));
}
