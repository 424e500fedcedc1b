// Leaving a study or a game for good.

import { withdraw } from "./api.js";
import { showCompletion, showEarlierCodes } from "./completion.js";
import { gettext } from "./i18n.js";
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
    const { erased } = await withdraw(erase);
    remember("withdrawal", { outcome: erased ? "erased" : "kept" });
  } catch (refusal) {
    // The site knows nobody by this token, as when a backup from before they joined has been restored.
    if (refusal.code === "token") return remember("withdrawal", { outcome: "unknown", ...recall("withdrawal") });
    forget("withdrawal");
    throw refusal;
  }
}

function setSending(isSending, message) {
  for (const control of dialog.querySelectorAll("button, input")) control.disabled = isSending;
  part(".sending").textContent = message;
}

async function confirm(event) {
  event.preventDefault();
  remember("withdrawal", { erase: part("input").checked });
  setSending(true, gettext("Withdrawing… Please keep this page open."));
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
  dialog.close();
  show(withdrawnCard(recall("withdrawal").outcome));
  return true;
}

document.addEventListener("click", ({ target }) => target.closest(".withdraw") && ask());
part("form").addEventListener("submit", confirm);
part(".cancel").addEventListener("click", () => dialog.close());
// Escape would hide a withdrawal that is still being sent.
dialog.addEventListener("cancel", (event) => part(".cancel").disabled && event.preventDefault());
// Somebody who presses Enter on the empty box means to tick it, and must not withdraw without erasure.
part("input").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.checked) return;
  event.preventDefault();
  event.target.checked = true;
});
