import { gettext } from "../../crowd/js/i18n.js";
import { digitOf } from "../../crowd/js/keys.js";
import { addMark, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { showDescription } from "../../studies/js/description.js";
import { feedbackScreen } from "../../studies/js/feedback.js";
import { start } from "../../studies/js/main.js";
import { rate } from "../../studies/js/rate.js";

const CHOICES = [0, 1, null];

function compare(step, image, draft, changed) {
  const form = fromTemplate("compare");
  const picture = mountPicture(form, image, step.image, gettext("The picture, with one object marked"));
  const options = [...form.querySelectorAll(".rival input")];
  const chosen = () => options.findIndex((option) => option.checked);
  form.querySelector("#ask").textContent = step.question;
  form.querySelectorAll(".statement").forEach((line, at) => showDescription(line, step.texts[at]));
  // Both get the size of the longer, so that neither stands out.
  for (const size of ["long", "very-long"]) form.classList.toggle(`has-${size}`, Boolean(form.querySelector(`.${size}`)));
  placeMark(picture, addMark(picture, "target"), step.target);
  options.forEach((option, at) => (option.checked = at === draft));
  form.addEventListener("input", changed);

  return {
    form,
    draft: chosen,
    answer: () => (chosen() < 0 ? null : { choice: CHOICES[chosen()] }),
    pointOut: () => gettext("Choose a description, or say that they are equally good."),

    onKey(event) {
      const option = options[digitOf(event) - 1];
      if (!option) return false;
      option.checked = true;
      option.focus({ preventScroll: true });
      option.parentElement.scrollIntoView({ block: "nearest" });
      changed();
      return true;
    },
  };
}

function feedback(step, image) {
  const screen = feedbackScreen(step, image);
  const { form, picture } = screen;
  form.querySelector(".prompt").remove();
  step.texts.forEach((text, at) => {
    const row = form.querySelector(".panel").appendChild(fromTemplate("shown-rival"));
    const isOwn = at === step.expected;
    row.classList.toggle("missed", !isOwn);
    showDescription(row.querySelector(".statement"), text);
    row.querySelector(".about").textContent = isOwn
      ? gettext("This describes the marked object.")
      : gettext("This was written about another object.");
  });
  placeMark(picture, addMark(picture, "target"), step.target);
  return screen;
}

start({ compare, rate, feedback });
