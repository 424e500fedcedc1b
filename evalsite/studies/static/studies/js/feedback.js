import { mountPicture } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";

/** The screen after a practice round. The task fills its `.description`, and marks its `picture`. */
export function feedbackScreen(step, image) {
  const form = fromTemplate("feedback");
  const part = (selector) => form.querySelector(selector);
  const picture = mountPicture(form, image, step.image, "The picture, with the intended object marked");
  const { position, total } = step.progress;
  part(".outcome").classList.toggle("missed", !step.passed);
  part("h2").textContent = step.passed ? "That’s right" : "Not quite";
  part(".advice").textContent = step.message;
  part(".onward").textContent = position < total ? "Next practice picture" : "Start the real pictures";
  return { form, picture, answer: () => ({}), draft: () => null, pointOut: () => "", onKey: () => false };
}
