// One of several categories. A number key chooses it and moves on.

import { digitOf } from "../../crowd/js/keys.js";
import { element } from "../../crowd/js/picture.js";
import { questionTypes } from "../../studies/js/questions.js";
import { addOption, tick } from "./options.js";

questionTypes.set("choice", (field, { choices }, { name, draft, moveOn }) => {
  const list = element("div", "options", field);
  const inputs = choices.map(({ label }, at) => addOption(list, label, at + 1, { type: "radio", name, checked: at === draft }));
  const chosen = () => inputs.findIndex((input) => input.checked);
  // Arrow keys click too, but with no count, and must be able to pass over an option.
  field.addEventListener("click", (event) => event.detail > 0 && event.target.checked && moveOn());

  function onKey(event) {
    const input = inputs[digitOf(event) - 1];
    if (input && !event.repeat) {
      tick(input, true);
      moveOn();
    }
    return Boolean(input);
  }

  return { draft: chosen, value: () => choices[chosen()]?.value, onKey };
});
