import { showDescription } from "../description.js";
import { addMark, mountPicture, placeMark } from "../../../crowd/js/picture.js";
import { fromTemplate } from "../../../crowd/js/shell.js";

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

export function feedback(step, image) {
  const form = fromTemplate("feedback");
  const part = (selector) => form.querySelector(selector);
  const picture = mountPicture(form, image, step.image, "The picture, with the intended object marked");
  const { position, total } = step.progress;
  part(".outcome").classList.toggle("missed", !step.passed);
  part("h2").textContent = step.passed ? "That’s right" : "Not quite";
  part(".advice").textContent = step.message;
  if (step.verdicts) {
    part(".prompt").remove();
    for (const verdict of step.verdicts) addVerdict(part(".marked"), verdict);
  } else {
    part(".marked").remove();
    showDescription(part(".description"), step.text);
  }
  if (step.box) placeMark(picture, addMark(picture, "own", "Your box"), step.box);
  placeMark(picture, addMark(picture, "target", step.verdicts ? "" : "Intended object"), step.target);
  part(".onward").textContent = position < total ? "Next practice picture" : "Start the real pictures";
  return { form, answer: () => ({}), draft: () => null, pointOut: () => "", onKey: () => false };
}
