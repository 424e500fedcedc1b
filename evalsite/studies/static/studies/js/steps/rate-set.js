import { showDescription } from "../description.js";
import { addMark, mountPicture, placeMark } from "../../../crowd/js/picture.js";
import { mountQuestions } from "../questions.js";
import { fromTemplate } from "../../../crowd/js/shell.js";

export function rateSet(step, image, draft, changed) {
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
