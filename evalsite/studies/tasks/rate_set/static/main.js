import { showDescription } from "../../studies/js/description.js";
import { addMark, element, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { mountQuestions } from "../../studies/js/questions.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { feedbackScreen } from "../../studies/js/feedback.js";
import { start } from "../../studies/js/main.js";

function rateSet(step, image, draft, changed) {
  const form = fromTemplate("rate-set");
  const picture = mountPicture(form, image, step.image, "The picture, with one object marked");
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

const word = (verdict) => (verdict ? "Yes" : "No");

function addVerdict(list, { text, given, expected }) {
  const row = list.appendChild(fromTemplate("verdict"));
  const about = expected ? "the marked object" : "another object";
  row.classList.toggle("missed", given !== expected);
  showDescription(row.querySelector(".statement"), text);
  row.querySelector(".why").textContent =
    given === expected
      ? `${word(given)} is right: it describes ${about}.`
      : `You said ${word(given)}, but it was written about ${about}.`;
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

start({ "rate-set": rateSet, feedback });
