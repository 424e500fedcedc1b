// Free text. Every key belongs to the box while it has the focus, so Enter makes a new line.

import { gettext } from "../../crowd/js/i18n.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { questionTypes } from "../../studies/js/questions.js";

// The server drops these too.
const UNSTORABLE = /(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

questionTypes.set("text", (field, { text, required, max_length: limit }, { name, draft }) => {
  const parts = field.appendChild(fromTemplate("free-text"));
  const [box, how, room, tooLong] = ["textarea", ".how", ".room", ".too-long"].map((each) => parts.querySelector(each));
  const written = () => box.value.replace(UNSTORABLE, "").trim();
  // There is no maxlength, which cuts a pasted text silently and breaks into what an input method composes.
  const length = () => [...written()].length;

  function count() {
    const warning = length() > limit ? gettext("This is too long. Please shorten it.") : "";
    room.textContent = `${length()}/${limit}`;
    if (tooLong.textContent !== warning) tooLong.textContent = warning;
    box.setAttribute("aria-invalid", Boolean(warning));
  }

  Object.assign(box, { value: draft ?? "", required });
  how.id = `${name}-how`;
  box.setAttribute("aria-label", text);
  box.setAttribute("aria-describedby", how.id);
  parts.querySelector(".optional").hidden = required;
  box.addEventListener("input", count);
  count();

  const value = () => (length() > limit || (required && !written()) ? undefined : written());
  return {
    value,
    draft: () => box.value,
    onKey: () => false,
    isBlank: () => !written(),
    arrive: () => value() === undefined && box.focus(),
  };
});
