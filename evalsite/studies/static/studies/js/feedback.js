import { gettext } from "../../crowd/js/i18n.js";
import { mountPicture } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";

/** The screen after a practice round. The task fills its `.description`, and marks its `picture`. */
export function feedbackScreen(step, image) {
  const form = fromTemplate("feedback");
  const part = (selector) => form.querySelector(selector);
  const picture = mountPicture(form, image, step.image, gettext("The picture, with the intended object marked"));
  const { position, total } = step.progress;
  part(".outcome").classList.toggle("missed", !step.passed);
  part("h2").textContent = step.passed ? gettext("That’s right") : gettext("Not quite");
  part(".advice").textContent = step.message;
  part(".onward").textContent = position < total ? gettext("Next practice picture") : gettext("Start the real pictures");
  return { form, picture, answer: () => ({}), draft: () => null, pointOut: () => "", onKey: () => false };
}
