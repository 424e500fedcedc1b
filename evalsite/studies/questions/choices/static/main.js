// Any number of several categories. A number key ticks or unticks one, and 0 says none and moves on.

import { digitOf } from "../../crowd/js/keys.js";
import { element } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { questionTypes } from "../../studies/js/questions.js";
import { addNone, addOption, tick } from "../choice/options.js";

questionTypes.set("choices", (field, { choices, none: noneLabel }, { draft, moveOn }) => {
  field.append(fromTemplate("choices-how"));
  const list = element("div", "options", field);
  const inputs = choices.map(({ value, label }, at) =>
    addOption(list, label, at + 1, { type: "checkbox", checked: Boolean(draft?.includes(value)) }),
  );
  const clear = () => inputs.forEach((input) => (input.checked = false));
  const none = addNone(list, noneLabel, draft?.length === 0, clear, moveOn);
  for (const input of inputs) input.addEventListener("input", () => (none.checked = false));

  function value() {
    const chosen = choices.filter((_, at) => inputs[at].checked).map((choice) => choice.value);
    return chosen.length || none.checked ? chosen : undefined;
  }

  function onKey(event) {
    const input = [none, ...inputs][digitOf(event)];
    if (input && !event.repeat) {
      tick(input, input === none || !input.checked);
      if (input === none) moveOn();
    }
    return Boolean(input);
  }

  return { value, draft: value, onKey, takesSeveral: true };
});
