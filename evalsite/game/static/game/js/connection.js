// The socket, which is opened again whenever it closes or falls silent.

import { gettext } from "../../crowd/js/i18n.js";
import { isPreview } from "../../crowd/js/preview.js";
import { backOff, clearTrouble, showTrouble } from "../../crowd/js/retry.js";
import { sendInPreview, stayInPreview } from "./preview.js";

const PING_EVERY = 2500;
const MOST_UNANSWERED = 3;
let current = null;

/** Dropped while there is no connection. What must arrive goes through `moves.js`. */
export function send(message) {
  if (isPreview) sendInPreview(message);
  else if (current?.readyState === WebSocket.OPEN) current.send(JSON.stringify(message));
}

const isDismissal = (message) => message.type === "elsewhere" || message.error === "token";

/** One socket's life. Resolves to the message that dismissed it, or to null if it was lost. */
function converse(token, onMessage) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/game/`);
  const listening = new AbortController();
  const { signal } = listening;
  let unanswered = 0;
  let isGreeted = false;

  return new Promise((resolve) => {
    // A dead socket can take minutes to report its closing, so nothing waits for that.
    function end(dismissal) {
      clearInterval(pinging);
      listening.abort();
      socket.close();
      current = null;
      resolve(dismissal);
    }

    function receive({ data }) {
      const message = JSON.parse(data);
      unanswered = 0;
      if (isDismissal(message)) return end(message);
      const isFirst = message.type === "state" && !isGreeted;
      if (isFirst) [current, isGreeted] = [socket, true];
      onMessage(message, isFirst);
    }

    const pinging = setInterval(() => (unanswered++ < MOST_UNANSWERED ? send({ type: "ping" }) : end(null)), PING_EVERY);
    socket.addEventListener("open", () => socket.send(JSON.stringify({ type: "hello", token })), { signal });
    socket.addEventListener("message", receive, { signal });
    socket.addEventListener("close", () => end(null), { signal });
    addEventListener("offline", () => end(null), { signal });
  });
}

/** Calls `onMessage(message, isFirstState)` until the server dismisses this page, and resolves to that message. */
export async function stayConnected(token, onMessage) {
  if (isPreview) return stayInPreview(onMessage);
  for (let failures = 0; ; failures++) {
    const dismissal = await converse(token, (message, isFirst) => {
      if (isFirst) {
        failures = 0;
        clearTrouble();
      }
      onMessage(message, isFirst);
    });
    if (dismissal) {
      clearTrouble();
      return dismissal;
    }
    showTrouble(gettext("No connection. Trying again…"));
    await backOff(failures);
  }
}
