import { fromTemplate } from "../../crowd/js/shell.js";
import { questionTypes } from "../../studies/js/questions.js";

questionTypes.set("category", (field, { text, options }, { draft }) => {
  const menu = field.appendChild(fromTemplate("category"));
  menu.append(...options.map((option) => new Option(option, option)));
  Object.assign(menu, { ariaLabel: text, value: draft ?? "" });
  return { value: () => menu.value || undefined, draft: () => menu.value, onKey: () => false };
});
