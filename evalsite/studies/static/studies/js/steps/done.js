import { anotherAssignment, currentStep } from "../api.js";
import { showCompletion } from "../completion.js";
import { recall, remember } from "../memory.js";
import { fromTemplate, pressed, show, waitFor } from "../shell.js";

/** Shows the completion code. Resolves to the next step only if the worker asks for more. */
export async function done(step) {
  const screen = fromTemplate("done");
  const part = (selector) => screen.querySelector(selector);
  // A worker who went on without copying a code still needs it to be paid.
  const earlier = (recall("codes") ?? []).filter((code) => code !== step.code);
  if (step.code) remember("codes", [...earlier, step.code]);

  showCompletion(screen, step.code);
  part(".earlier code").textContent = earlier.join(", ");
  part(".earlier").hidden = earlier.length === 0;
  part(".more").hidden = !step.more;
  show(screen, { notice: step.notice });

  await pressed(screen);
  try {
    return await waitFor(anotherAssignment());
  } catch (refusal) {
    return { ...(await currentStep()), notice: refusal.message };
  }
}
