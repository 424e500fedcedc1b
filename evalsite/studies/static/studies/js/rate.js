// The screens that follow a search for the described object: its questions, and a practice round's feedback.

import { showDescription } from "./description.js";
import { feedbackScreen } from "./feedback.js";
import { gettext } from "../../crowd/js/i18n.js";
import { addMark, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { mountQuestions } from "./questions.js";
import { fromTemplate } from "../../crowd/js/shell.js";

/** Gives the screens `rate` and `feedback`. `markOwn(picture, step)` draws the worker's own answer. */
export function afterSearch(markOwn) {
  function fill(form, picture, step) {
    showDescription(form.querySelector(".description"), step.text);
    markOwn(picture, step);
    if (step.target) placeMark(picture, addMark(picture, "target", gettext("Intended object")), step.target);
  }

  function rate(step, image, draft, changed) {
    const form = fromTemplate("rate");
    const picture = mountPicture(form, image, step.image, gettext("The picture that the description is about"));
    const questions = mountQuestions(form.querySelector(".questions"), step.questions, draft, changed);
    fill(form, picture, step);

    function answer() {
      const values = questions.values();
      return values && { ratings: Object.fromEntries(step.questions.map(({ name }, at) => [name, values[at]])) };
    }

    return { form, answer, draft: questions.draft, pointOut: questions.pointOut, onKey: questions.onKey };
  }

  function feedback(step, image) {
    const screen = feedbackScreen(step, image);
    fill(screen.form, screen.picture, step);
    return screen;
  }

  return { rate, feedback };
}
