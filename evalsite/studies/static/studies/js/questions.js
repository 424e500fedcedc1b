// Questions with labelled points. A number key answers the current one and moves on.

import { fromTemplate } from "../../crowd/js/shell.js";

const LIST = new Intl.ListFormat("en-GB");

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

function addQuestion(container, { text, choices }, index, chosen) {
  const field = container.appendChild(fromTemplate("question"));
  const row = field.querySelector(".choices");
  field.querySelector(".number").textContent = `${index + 1}.`;
  field.querySelector(".statement").textContent = text;
  choices.forEach((choice, at) => addChoice(row, `question-${index}`, choice, at, at === chosen));
  const words = choices.flatMap(({ label }) => (label ?? "").split(/\s+/));
  const longest = Math.max(2, ...words.map((word) => word.length));
  row.style.setProperty("--room", `${choices.length * (longest * 0.54 + 0.85)}em`);
  return field;
}

/** `draft` holds the index of the chosen point, or -1, for each question. */
export function mountQuestions(container, questions, draft, changed) {
  const fields = questions.map((question, index) => addQuestion(container, question, index, draft?.[index]));
  const inputs = fields.map((field) => [...field.querySelectorAll("input")]);
  const chosen = () => inputs.map((points) => points.findIndex((point) => point.checked));
  const unanswered = () => chosen().flatMap((point, index) => (point < 0 ? [index] : []));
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
    field.addEventListener("change", () => {
      field.classList.remove("unanswered");
      changed();
    });
    // Arrow keys click too, but with no count, and must be able to pass over a point.
    field.addEventListener("click", (event) => event.detail > 0 && event.target.checked && moveOn(index));
  });
  makeCurrent(unanswered()[0] ?? fields.length);

  return {
    fields,
    draft: chosen,

    /** The chosen value of each question, or null while any is unanswered. */
    values() {
      return unanswered().length ? null : chosen().map((point, index) => questions[index].choices[point].value);
    },

    pointOut() {
      const open = unanswered();
      for (const index of open) fields[index].classList.add("unanswered");
      goTo(open[0]);
      const numbers = LIST.format(open.map((index) => String(index + 1)));
      return `Please answer question${open.length > 1 ? "s" : ""} ${numbers}.`;
    },

    onKey(event) {
      if (event.key === "Backspace") {
        goTo(Math.max(current - 1, 0));
        return true;
      }
      // By position too, because some layouts need Shift for their digits.
      const digit = /^[1-9]$/.exec(event.key)?.[0] ?? /^Digit([1-9])$/.exec(event.code)?.[1];
      if (!digit) return false;
      const point = inputs[current]?.[digit - 1];
      if (point && !event.repeat) {
        point.checked = true;
        point.dispatchEvent(new Event("change", { bubbles: true }));
        moveOn(current);
      }
      return true;
    },
  };
}
