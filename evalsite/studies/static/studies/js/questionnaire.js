// The optional questions and the comment box, as a screen for `ask`. The worker has finished by now.

import { keepCode } from "../../crowd/js/completion.js";
import { gettext } from "../../crowd/js/i18n.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { mountQuestions } from "./questions.js";

const isBlank = (value) => value === undefined || value === "";

/** It is asked only once, so no Enter may send it but one on its button. */
function keepEnter(event) {
  if (event.key !== "Enter" || event.target.closest("button")) return;
  event.stopPropagation();
  if (event.target.matches("input") && !event.isComposing) event.preventDefault();
}

export function questionnaire(step, _image, draft, changed) {
  const form = fromTemplate("questionnaire");
  const [list, comment] = [form.querySelector(".asked"), form.querySelector("#comment")];
  const faulty = () => list.querySelector("[aria-invalid=true]");
  let questions;
  let isSkipped = false;

  function offerClearing() {
    const given = questions.given();
    list.querySelectorAll(".clear").forEach((button, at) => (button.disabled = isBlank(given[at])));
  }

  // A chosen option cannot be unchosen, so clearing builds the questions again without its draft.
  function mount(drafts) {
    list.replaceChildren();
    questions = mountQuestions(list, step.questions, drafts, changed);
    questions.fields.forEach((field, index) => {
      field.appendChild(fromTemplate("clear-answer")).addEventListener("click", () => {
        mount(questions.draft().map((each, at) => (at === index ? undefined : each)));
        questions.fields[index].focus();
      });
    });
    offerClearing();
  }

  function answer() {
    if (isSkipped) return {};
    if (faulty()) return null;
    const given = questions.given();
    const answers = Object.fromEntries(step.questions.map(({ name }, at) => [name, given[at]]));
    return { answers, comment: comment?.value };
  }

  function pointOut() {
    faulty().focus();
    return gettext("This is too long. Please shorten it.");
  }

  keepCode(step.code);
  form.querySelector("code")?.append(step.code);
  if (comment) comment.value = draft?.comment ?? "";
  mount(draft?.questions);
  list.addEventListener("input", offerClearing);
  form.addEventListener("keydown", keepEnter);
  form.querySelector(".skip").addEventListener("click", () => {
    isSkipped = true;
    form.requestSubmit();
  });

  return {
    form,
    answer,
    pointOut,
    draft: () => ({ questions: questions.draft(), comment: comment?.value }),
    onKey: (event) => questions.onKey(event),
  };
}
