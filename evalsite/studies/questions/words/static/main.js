// Marking words of the description. They stay inline text, so that the browser orders any mix of scripts.

import { digitOf } from "../../crowd/js/keys.js";
import { element } from "../../crowd/js/picture.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { questionTypes } from "../../studies/js/questions.js";
import { addNone, tick } from "../choice/options.js";

const isMarked = (word) => word.getAttribute("aria-checked") === "true";
const mark = (word, isOn) => word.setAttribute("aria-checked", isOn);

function addWords(line, { words, between }, marked) {
  line.append(between[0]);
  return words.map((text, at) => {
    const word = Object.assign(element("span", "word", line), { textContent: text, tabIndex: at ? -1 : 0 });
    word.setAttribute("role", "checkbox");
    mark(word, marked.includes(at));
    line.append(between[at + 1]);
    return word;
  });
}

/** Gives the place that a key leads to from the word at `from`, or undefined if it is no such key. */
function placeAfter(key, from, count, line) {
  const forward = getComputedStyle(line).direction === "rtl" ? -1 : 1;
  const place = { ArrowRight: from + forward, ArrowLeft: from - forward, Home: 0, End: count - 1 }[key];
  return place && Math.min(Math.max(place, 0), count - 1);
}

function withoutWords(field) {
  field.append(fromTemplate("no-words"));
  return { value: () => [], draft: () => null, onKey: () => false };
}

questionTypes.set("words", (field, question, { draft, moveOn }) => {
  if (question.words.length === 0) return withoutWords(field);
  const parts = field.appendChild(fromTemplate("words"));
  const line = parts.querySelector(".markable");
  const words = addWords(line, question, draft ?? []);
  const clear = () => words.forEach((word) => mark(word, false));
  const none = addNone(parts.querySelector(".options"), question.none, draft?.length === 0, clear, moveOn);
  let current = 0;

  function goTo(place) {
    words[current].tabIndex = -1;
    current = place;
    words[current].tabIndex = 0;
    words[current].focus();
  }

  function toggle(place) {
    goTo(place);
    mark(words[place], !isMarked(words[place]));
    tick(none, false);
  }

  function value() {
    const marked = words.flatMap((word, at) => (isMarked(word) ? [at] : []));
    return marked.length || none.checked ? marked : undefined;
  }

  function onKey(event) {
    const isOnWord = event.target === words[current];
    const place = placeAfter(event.key, current, words.length, line);
    if (place !== undefined) {
      goTo(isOnWord ? place : current);
    } else if (event.key === " " && (isOnWord || event.target === field)) {
      if (!event.repeat) (isOnWord ? toggle : goTo)(current);
    } else if (digitOf(event) === 0 && !event.repeat) {
      tick(none, true);
      moveOn();
    } else {
      return false;
    }
    return true;
  }

  words.forEach((word, at) => word.addEventListener("click", () => toggle(at)));
  return { value, draft: value, onKey, arrive: () => goTo(current), takesSeveral: true };
});
