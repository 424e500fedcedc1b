import { addMark, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { showDescription } from "../../studies/js/description.js";
import { feedbackScreen } from "../../studies/js/feedback.js";
import { start } from "../../studies/js/main.js";
import { mountQuestions } from "../../studies/js/questions.js";

function fill(form, picture, step) {
  showDescription(form.querySelector(".description"), step.text);
  placeMark(picture, addMark(picture, "target"), step.target);
}

function fits(step, image, draft, changed) {
  const form = fromTemplate("fits");
  const questions = mountQuestions(form.querySelector(".questions"), [step.question], draft, changed);
  fill(form, mountPicture(form, image, step.image, "The picture, with one object marked"), step);
  return { ...questions, form, answer: () => questions.values() && { fits: questions.values()[0] } };
}

function feedback(step, image) {
  const screen = feedbackScreen(step, image);
  fill(screen.form, screen.picture, step);
  return screen;
}

start({ fits, feedback });
