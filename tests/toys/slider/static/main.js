import { fromTemplate } from "../../crowd/js/shell.js";
import { questionTypes } from "../../studies/js/questions.js";

questionTypes.set("slider", (field, { text, most }, { draft }) => {
  const slider = field.appendChild(fromTemplate("slider"));
  let value = draft ?? undefined;
  Object.assign(slider, { ariaLabel: text, max: most, value: value ?? most / 2 });
  slider.addEventListener("input", () => (value = slider.valueAsNumber));
  return { value: () => value, draft: () => value, onKey: () => false };
});
