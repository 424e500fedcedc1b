// A list of questions of any types, of which one is current and gets the keys.

import { formatList, gettext } from "../../crowd/js/i18n.js";
import { isShortcut } from "../../crowd/js/keys.js";
import { fromTemplate } from "../../crowd/js/shell.js";

/**
 * Each type's script adds `mount(field, question, {name, draft, moveOn})` here. It puts its inputs in `field`, from
 * which an `input` event must bubble after each edit, and returns:
 *   value()       the answer, or undefined while there is none
 *   draft()       what to give back to it after a refresh
 *   onKey(event)  true if it used the key
 * and, if it needs them:
 *   arrive()      is called when the keyboard leads to the question, and may take the focus
 *   isBlank()     true while an optional question has nothing in it, so that it is not passed over
 *   takesSeveral  true if no single edit ends the answer, so that Enter moves on from it
 */
export const questionTypes = new Map();

function addField(container, { text }, index) {
  const field = container.appendChild(fromTemplate("question"));
  field.querySelector(".number").textContent = `${index + 1}.`;
  field.querySelector(".statement").textContent = text;
  return field;
}

export function mountQuestions(container, questions, draft, changed) {
  const fields = questions.map((question, index) => addField(container, question, index));
  const mounted = questions.map((question, index) => {
    const given = { name: `question-${index}`, draft: draft?.[index], moveOn: () => moveOn(index) };
    return questionTypes.get(question.type ?? "scale")(fields[index], question, given);
  });
  const unanswered = () => mounted.flatMap((each, index) => (each.value() === undefined ? [index] : []));
  let current;

  // Past the last question none is current, so a number pressed once too often changes nothing.
  function makeCurrent(index) {
    current = index;
    fields.forEach((field, at) => {
      field.classList.toggle("current", at === index);
      field.toggleAttribute("data-focus", at === index);
    });
  }

  function goTo(index) {
    (fields[index] ?? container.closest("form").querySelector(".send")).focus({ preventScroll: true });
    makeCurrent(index);
    fields[index]?.scrollIntoView({ block: "nearest" });
    if (document.documentElement.classList.contains("keyboard")) mounted[index]?.arrive?.();
  }

  function following(from) {
    const later = mounted.findIndex((each, at) => at > from && (each.value() === undefined || each.isBlank?.()));
    return later >= 0 ? later : (unanswered()[0] ?? fields.length);
  }

  function moveOn(from) {
    goTo(following(from));
  }

  // Enter sends the step, except where it is the only way to say that one answer is done and others wait.
  function endsAnswer(event, index) {
    const isDone = mounted[index].takesSeveral && mounted[index].value() !== undefined;
    return event.key === "Enter" && isShortcut(event) && isDone && following(index) < fields.length;
  }

  fields.forEach((field, index) => {
    field.addEventListener("focusin", () => makeCurrent(index));
    field.addEventListener("keydown", (event) => {
      if (!endsAnswer(event, index)) return;
      event.preventDefault();
      event.stopPropagation();
      moveOn(index);
    });
    field.addEventListener("input", () => {
      field.classList.remove("unanswered");
      changed();
    });
  });
  makeCurrent(unanswered()[0] ?? fields.length);

  return {
    fields,
    draft: () => mounted.map((each) => each.draft()),
    given: () => mounted.map((each) => each.value()),

    /** The chosen value of each question, or null while any is unanswered. */
    values() {
      return unanswered().length ? null : mounted.map((each) => each.value());
    },

    pointOut() {
      const open = unanswered();
      for (const index of open) fields[index].classList.add("unanswered");
      goTo(open[0]);
      const numbers = formatList(open.map((index) => index + 1));
      if (open.length === 1) return gettext("Please answer question %(number)s.", { number: numbers });
      return gettext("Please answer questions %(numbers)s.", { numbers });
    },

    onKey(event) {
      if (event.key !== "Backspace") return Boolean(mounted[current]?.onKey(event));
      goTo(Math.max(current - 1, 0));
      return true;
    },
  };
}
