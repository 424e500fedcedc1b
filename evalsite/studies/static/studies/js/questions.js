// A list of questions of any types, of which one is current and gets the keys.

import { fromTemplate } from "../../crowd/js/shell.js";

const LIST = new Intl.ListFormat("en-GB");

/**
 * Each type's script adds `mount(field, question, {name, draft, moveOn})` here. It puts its inputs in `field`, from
 * which an `input` event must bubble after each edit, and returns:
 *   value()       the answer, or undefined while there is none
 *   draft()       what to give back to it after a refresh
 *   onKey(event)  true if it used the key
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
  }

  function moveOn(from) {
    const open = unanswered();
    goTo(open.find((index) => index > from) ?? open[0] ?? fields.length);
  }

  fields.forEach((field, index) => {
    field.addEventListener("focusin", () => makeCurrent(index));
    field.addEventListener("input", () => {
      field.classList.remove("unanswered");
      changed();
    });
  });
  makeCurrent(unanswered()[0] ?? fields.length);

  return {
    fields,
    draft: () => mounted.map((each) => each.draft()),

    /** The chosen value of each question, or null while any is unanswered. */
    values() {
      return unanswered().length ? null : mounted.map((each) => each.value());
    },

    pointOut() {
      const open = unanswered();
      for (const index of open) fields[index].classList.add("unanswered");
      goTo(open[0]);
      const numbers = LIST.format(open.map((index) => String(index + 1)));
      return `Please answer question${open.length > 1 ? "s" : ""} ${numbers}.`;
    },

    onKey(event) {
      if (event.target.matches("textarea, [type=text]")) return false;
      if (event.key !== "Backspace") return Boolean(mounted[current]?.onKey(event));
      goTo(Math.max(current - 1, 0));
      return true;
    },
  };
}
