import { addMark, placeMark } from "../../crowd/js/picture.js";
import { showDescription } from "../../studies/js/description.js";
import { feedbackScreen } from "../../studies/js/feedback.js";
import { start } from "../../studies/js/main.js";
import { locate } from "./locate.js";
import { rate } from "./rate.js";

function feedback(step, image) {
  const screen = feedbackScreen(step, image);
  const { form, picture } = screen;
  showDescription(form.querySelector(".description"), step.text);
  if (step.box) placeMark(picture, addMark(picture, "own", "Your box"), step.box);
  placeMark(picture, addMark(picture, "target", "Intended object"), step.target);
  return screen;
}

start({ locate, rate, feedback });
