// A player's whole visit: welcome, then whatever screen the server's state calls for.

import { join, reasonFor } from "../../crowd/js/api.js";
import { explain } from "../../crowd/js/explain.js";
import { gettext } from "../../crowd/js/i18n.js";
import { forget, recall } from "../../crowd/js/memory.js";
import { fromTemplate, pressed, show, studyKey, waitFor } from "../../crowd/js/shell.js";
import { welcome } from "../../crowd/js/welcome.js";
import { hasWithdrawn } from "../../crowd/js/withdrawal.js";
import { keepBoard } from "./board.js";
import { stayConnected } from "./connection.js";
import { askForRound, dropMove, reconcile } from "./moves.js";
import { leaveScreen, passToScreen, render } from "./screens.js";
import { fitAboveKeyboard } from "./viewport.js";

function play(startsAtOnce) {
  let version = 0;
  return stayConnected(recall("token"), (message, isNewSocket) => {
    if (message.type === "board") return keepBoard(message);
    if (message.type === "refused") dropMove();
    if (message.type !== "state") return passToScreen(message);
    if (message.version < version && !isNewSocket) return;
    version = message.version;
    reconcile(message, isNewSocket);
    if (startsAtOnce && message.phase === "home" && message.you.code === null) askForRound(message);
    else render(message, isNewSocket);
    startsAtOnce = false;
  });
}

async function visit() {
  if (await hasWithdrawn()) return;
  // A nonce means that Play was pressed, though the reply may never have come.
  if (!recall("token") && !recall("nonce")) await welcome();
  for (;;) {
    try {
      const isNew = !recall("token");
      if (isNew) await waitFor(join(studyKey, "game/join"));
      show(fromTemplate("waiting"));
      const dismissal = await play(isNew);
      leaveScreen();
      if (dismissal.type === "elsewhere") {
        const card = fromTemplate("elsewhere");
        show(card);
        await pressed(card);
      } else {
        if (await hasWithdrawn()) return;
        forget("token", "nonce", "move", "draft", "code", "codes");
        await welcome(reasonFor(dismissal));
      }
    } catch (error) {
      await explain(error, "game");
    }
  }
}

if (CSS.supports("(container-type: size) and selector(:has(*))")) {
  fitAboveKeyboard();
  visit();
} else {
  document.querySelector("main").textContent = gettext("This browser is too old for the game. Please use a newer one.");
}
