// The step that asks a study's `questions`, for any task. Its template is studies/worker/rate.html.

import { gettext } from "../../crowd/js/i18n.js";
import { addMark, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { showDescription } from "./description.js";
import { mountQuestions } from "./questions.js";

function showTexts(form, texts) {
  const blank = form.querySelector(".description");
  const lines = texts.map(() => blank.cloneNode());
  blank.replaceWith(...lines);
  lines.forEach((line, at) => showDescription(line, texts[at]));
  if (texts.length > 1) form.querySelector("#ask").textContent = gettext("About these descriptions");
}

/** Shows the step's `text` or `texts`, and any `box` and `target`. A task can mark more on its `picture`. */
export function rate(step, image, draft, changed) {
  const form = fromTemplate("rate");
  const picture = mountPicture(form, image, step.image, gettext("The picture that the description is about"));
  const questions = mountQuestions(form.querySelector(".questions"), step.questions, draft, changed);
  showTexts(form, step.texts ?? [step.text]);
  if (step.box) placeMark(picture, addMark(picture, "own", gettext("Your box")), step.box);
  if (step.target) placeMark(picture, addMark(picture, "target", gettext("Intended object")), step.target);

  function answer() {
    const values = questions.values();
    return values && { ratings: Object.fromEntries(step.questions.map(({ name }, at) => [name, values[at]])) };
  }

  return { form, picture, answer, draft: questions.draft, pointOut: questions.pointOut, onKey: questions.onKey };
}
