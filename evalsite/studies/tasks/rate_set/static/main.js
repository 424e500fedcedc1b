import { showDescription } from "../../studies/js/description.js";
import { gettext } from "../../crowd/js/i18n.js";
import { addMark, element, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { mountQuestions } from "../../studies/js/questions.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { feedbackScreen } from "../../studies/js/feedback.js";
import { rate } from "../../studies/js/rate.js";
import { start } from "../../studies/js/main.js";

function rateSet(step, image, draft, changed) {
  const form = fromTemplate("rate-set");
  const picture = mountPicture(form, image, step.image, gettext("The picture, with one object marked"));
  const [unambiguous, diversity] = step.questions;
  const members = step.texts.map((text) => ({ text, choices: unambiguous.choices }));
  const questions = mountQuestions(form.querySelector(".questions"), [...members, diversity], draft, changed);
  form.querySelector("#ask").textContent = unambiguous.text;
  step.texts.forEach((text, at) => {
    const field = questions.fields[at];
    field.classList.add("member");
    field.setAttribute("aria-describedby", "ask");
    showDescription(field.querySelector(".statement"), text);
  });
  // No label, which could cover a small object or its rival.
  placeMark(picture, addMark(picture, "target"), step.target);

  function answer() {
    const values = questions.values();
    return values && { unambiguous: values.slice(0, -1).map(Boolean), diversity: values.at(-1) };
  }

  return { form, answer, draft: questions.draft, pointOut: questions.pointOut, onKey: questions.onKey };
}

function why(given, expected) {
  if (given === expected) {
    return given ? gettext("Yes is right: it describes the marked object.") : gettext("No is right: it describes another object.");
  }
  return given
    ? gettext("You said Yes, but it was written about another object.")
    : gettext("You said No, but it was written about the marked object.");
}

function addVerdict(list, { text, given, expected }) {
  const row = list.appendChild(fromTemplate("verdict"));
  row.classList.toggle("missed", given !== expected);
  showDescription(row.querySelector(".statement"), text);
  row.querySelector(".why").textContent = why(given, expected);
}

function feedback(step, image) {
  const screen = feedbackScreen(step, image);
  const { form, picture } = screen;
  const list = element("ul", "marked", form.querySelector(".panel"));
  form.querySelector(".prompt").remove();
  for (const verdict of step.verdicts) addVerdict(list, verdict);
  placeMark(picture, addMark(picture, "target"), step.target);
  return screen;
}

start({ "rate-set": rateSet, rate, feedback });
