// A question with labelled points. A number key answers it and moves on.

import { digitOf } from "../../crowd/js/keys.js";
import { element } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { questionTypes } from "../../studies/js/questions.js";

function addChoice(row, name, { value, label }, index, isChosen) {
  const choice = row.appendChild(fromTemplate("choice"));
  const text = label || String(value);
  const key = choice.querySelector("kbd");
  Object.assign(choice.querySelector("input"), { name, checked: isChosen });
  choice.querySelector("span").textContent = text;
  key.textContent = index + 1;
  key.classList.add("for-keys");
  key.hidden = text === key.textContent;
}

questionTypes.set("scale", (field, { choices }, { name, draft, moveOn }) => {
  const row = element("div", "choices", field);
  choices.forEach((choice, at) => addChoice(row, name, choice, at, at === draft));
  const words = choices.flatMap(({ label }) => (label ?? "").split(/\s+/));
  const longest = Math.max(2, ...words.map((word) => word.length));
  row.style.setProperty("--room", `${choices.length * (longest * 0.54 + 0.85)}em`);
  const points = [...row.querySelectorAll("input")];
  const chosen = () => points.findIndex((point) => point.checked);
  // Arrow keys click too, but with no count, and must be able to pass over a point.
  field.addEventListener("click", (event) => event.detail > 0 && event.target.checked && moveOn());

  function onKey(event) {
    const digit = digitOf(event);
    if (!digit) return false;
    const point = points[digit - 1];
    if (point && !event.repeat) {
      point.checked = true;
      point.dispatchEvent(new Event("input", { bubbles: true }));
      moveOn();
    }
    return true;
  }

  return { draft: chosen, value: () => choices[chosen()]?.value, onKey };
});
