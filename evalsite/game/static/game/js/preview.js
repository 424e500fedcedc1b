// What stands in for the socket when a researcher previews a draft.

import { gettext } from "../../crowd/js/i18n.js";
import { askPreview } from "../../crowd/js/preview.js";
import { backOff, clearTrouble, showTrouble } from "../../crowd/js/retry.js";

const LOOK_EVERY = 2500;
let deliver = null;
let queue = Promise.resolve();

async function exchange(message) {
  for (let failures = 0; ; failures++) {
    const reply = await askPreview("move", message).catch(() => null);
    if (reply) {
      clearTrouble();
      return deliver?.(reply);
    }
    showTrouble(gettext("No connection. Trying again…"));
    await backOff(failures);
  }
}

/** One at a time, since each carries what the one before it changed. */
export function sendInPreview(message) {
  if (!["typing", "pointer"].includes(message.type)) queue = queue.then(() => exchange(message)).catch(reportError);
}

export function stayInPreview(onMessage) {
  let isFirst = true;
  const looking = setInterval(() => sendInPreview({ type: "ping" }), LOOK_EVERY);
  sendInPreview({ type: "ping" });
  return new Promise((resolve) => {
    deliver = (reply) => {
      if (reply.error === "token") {
        clearInterval(looking);
        deliver = null;
        resolve(reply);
      } else if (reply.told) {
        onMessage(reply.told, isFirst);
        isFirst = false;
      }
    };
  });
}
