import { showDescription } from "../../studies/js/description.js";
import { addMark, mountPicture, placeMark } from "../../crowd/js/picture.js";
import { mountQuestions } from "../../studies/js/questions.js";
import { fromTemplate } from "../../crowd/js/shell.js";

export function rate(step, image, draft, changed) {
  const form = fromTemplate("rate");
  const picture = mountPicture(form, image, step.image, "The picture that the description is about");
  const questions = mountQuestions(form.querySelector(".questions"), step.questions, draft, changed);
  showDescription(form.querySelector(".description"), step.text);
  if (step.box) placeMark(picture, addMark(picture, "own", "Your box"), step.box);
  if (step.target) placeMark(picture, addMark(picture, "target", "Intended object"), step.target);

  function answer() {
    const values = questions.values();
    return values && { ratings: Object.fromEntries(step.questions.map(({ name }, at) => [name, values[at]])) };
  }

  return { form, answer, draft: questions.draft, pointOut: questions.pointOut, onKey: questions.onKey };
}
