// Leaving a study or a game for good.

import { withdraw } from "./api.js";
import { showCompletion, showEarlierCodes } from "./completion.js";
import { forget, recall, remember } from "./memory.js";
import { fromTemplate, show, waitFor } from "./shell.js";

const dialog = document.getElementById("withdraw");
const part = (selector) => dialog.querySelector(selector);
const latestCode = () => recall("codes")?.at(-1);

function fitToProgress(card) {
  card.querySelector(".if-finished").hidden = !latestCode();
  card.querySelector(".if-unfinished").hidden = Boolean(latestCode());
}

function ask() {
  fitToProgress(dialog);
  if (!recall("withdrawal")) part("input").checked = false;
  dialog.showModal();
}

/** Sends the withdrawal that has been noted, unless the server has answered it already. */
async function deliver() {
  const { erase, outcome } = recall("withdrawal");
  if (outcome) return;
  try {
    await withdraw(erase);
    remember("withdrawal", { outcome: erase ? "erased" : "kept" });
  } catch (refusal) {
    // Withdrawing spends the token, so this is the answer to a repeat after a lost reply.
    if (refusal.code === "token") return remember("withdrawal", { outcome: "unknown", ...recall("withdrawal") });
    forget("withdrawal");
    throw refusal;
  }
}

function setSending(isSending, message) {
  for (const control of dialog.querySelectorAll("button, input")) control.disabled = isSending;
  part(".sending").textContent = message;
}

async function confirm() {
  remember("withdrawal", { erase: part("input").checked });
  setSending(true, "Withdrawing… Please keep this page open.");
  try {
    await deliver();
    // A fresh page has no step, clock or socket running.
    location.reload();
  } catch (refusal) {
    setSending(false, refusal.message);
  }
}

export function withdrawnCard(outcome) {
  const card = fromTemplate("withdrawn");
  for (const line of card.querySelectorAll("[data-outcome]")) line.hidden = line.dataset.outcome !== outcome;
  fitToProgress(card);
  showCompletion(card, latestCode() ?? "");
  showEarlierCodes(card, latestCode());
  return card;
}

/** Shows the last card to someone who has withdrawn, and resolves to whether they have. */
export async function hasWithdrawn() {
  if (recall("withdrawal")) await waitFor(deliver()).catch(reportError);
  if (!recall("withdrawal")) return false;
  forget("token", "nonce", "pending", "draft", "move");
  show(withdrawnCard(recall("withdrawal").outcome));
  return true;
}

document.addEventListener("click", ({ target }) => target.closest(".withdraw") && ask());
part(".confirm").addEventListener("click", confirm);
