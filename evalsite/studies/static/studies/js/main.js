// A worker's whole visit: welcome, then one step after another.

import { currentStep, join, send } from "../../crowd/js/api.js";
import { ask } from "./ask.js";
import { explain } from "../../crowd/js/explain.js";
import { loadPicture, preload } from "../../crowd/js/loading.js";
import { forget, recall } from "../../crowd/js/memory.js";
import { backOff, clearTrouble, showTrouble } from "../../crowd/js/retry.js";
import { studyKey, waitFor } from "../../crowd/js/shell.js";
import { done } from "./done.js";
import { gettext } from "../../crowd/js/i18n.js";
import { questionnaire } from "./questionnaire.js";
import { welcome } from "../../crowd/js/welcome.js";
import { hasWithdrawn } from "../../crowd/js/withdrawal.js";

function resume() {
  if (!recall("token")) return join(studyKey);
  const pending = recall("pending");
  return pending ? send(pending) : currentStep();
}

/** The step with its picture loaded. A failure asks for the step again, as its lease may have run out. */
async function withPicture(step) {
  for (let failures = 0; step.image; failures++) {
    const image = await loadPicture(step.image.url);
    if (image) {
      clearTrouble();
      return { step, image };
    }
    showTrouble(gettext("The picture did not load. Trying again…"));
    await backOff(failures);
    step = { notice: step.notice, ...(await currentStep()) };
  }
  return { step };
}

async function take(next, kinds) {
  const { step, image } = await waitFor(withPicture(next), next.progress);
  if (step.kind === "done") return done(step);
  if (step.kind === "questionnaire") return send(await ask(step, null, questionnaire));
  if (step.preload) preload(step.preload);
  return send(await ask(step, image, kinds[step.kind]));
}

async function visit(kinds) {
  if (await hasWithdrawn()) return;
  // A nonce means that Start was pressed, though the reply may never have come.
  if (!recall("token") && !recall("nonce")) await welcome();
  for (;;) {
    try {
      let step = await waitFor(resume());
      for (;;) step = await take(step, kinds);
    } catch (error) {
      if (error.code === "token") {
        if (await hasWithdrawn()) return;
        forget("token", "nonce", "pending", "draft");
        await welcome(error.message);
      } else {
        await explain(error, "study");
      }
    }
  }
}

/** Runs the page. A task's script calls this with a screen for each kind of its steps, as `ask` describes them. */
export function start(kinds) {
  // Said before joining, so that nobody holds slots that their browser cannot show.
  if (CSS.supports("(container-type: size) and selector(:has(*))")) visit(kinds);
  else document.querySelector("main").textContent = gettext("This browser is too old for the study. Please use a newer one.");
}
