import { anotherAssignment, currentStep } from "../../crowd/js/api.js";
import { keepCode, showCompletion, showEarlierCodes } from "../../crowd/js/completion.js";
import { fromTemplate, paidRoute, pressed, show, waitFor } from "../../crowd/js/shell.js";

/** Shows the completion code. Resolves to the next step only if the worker asks for more. */
export async function done(step) {
  const screen = fromTemplate("done");
  keepCode(step.code);
  showCompletion(screen, step.code);
  showEarlierCodes(screen, step.code);
  // A posting pays for one assignment.
  screen.querySelector(".more").hidden = !step.more || paidRoute !== undefined;
  show(screen, { notice: step.notice });

  await pressed(screen);
  try {
    return await waitFor(anotherAssignment());
  } catch (refusal) {
    return { ...(await currentStep()), notice: refusal.message };
  }
}
