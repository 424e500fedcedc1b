// The speaker's part of a round: writing the expression, then watching the listener look.

import { gettext } from "../../crowd/js/i18n.js";
import { isComposing } from "../../crowd/js/keys.js";
import { recall, remember } from "../../crowd/js/memory.js";
import { send } from "./connection.js";
import { makeMove, pendingMove } from "./moves.js";
import { paced } from "./pace.js";
import { place } from "./scene.js";
import { write } from "./wording.js";

const TYPING_EVERY = 800;
// Browsers ration writes to the history.
const SAVE_EVERY = 1000;
const PRESENT_EVERY = 3000;
// Android's keyboards compose every last word, although only these languages' words are still to be converted.
const COMPOSES_WHOLE_WORDS = /Android/.test(navigator.userAgent) && !/^(zh|ja)\b/.test(document.documentElement.lang);

/** Gives a function that says whether an input method is still at work on the text. */
function watchComposing(input) {
  let isOpen = false;
  input.addEventListener("compositionstart", () => (isOpen = true));
  for (const type of ["compositionend", "blur"]) input.addEventListener(type, () => (isOpen = false));
  // The Enter that chooses a candidate must not also send the form.
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isComposing(event) && !COMPOSES_WHOLE_WORDS) event.preventDefault();
  });
  return () => isOpen && !COMPOSES_WHOLE_WORDS;
}

export function speaker(view, signal) {
  const { part } = view;
  const [form, input, length, refusal] = [".compose", "input", "#length", "#refusal"].map(part);
  const { id } = view.state.round;
  let pasted = recall("draft")?.round === id && recall("draft").pasted === true;
  const isHalfComposed = watchComposing(input);
  const isSpeaking = () => view.state.round.stage === "speaking";
  const save = () => isSpeaking() && remember("draft", { round: id, text: input.value, pasted });
  const saveSoon = paced(save, SAVE_EVERY, signal);
  const showTyping = paced(() => isSpeaking() && send({ type: "typing" }), TYPING_EVERY, signal);
  // Only a sign of life. Where a speaker points would give the target away, so it never leaves the page.
  const showPresence = paced(() => isSpeaking() && send({ type: "pointer", point: [0, 0] }), PRESENT_EVERY, signal);

  function countLetters() {
    const letters = [...input.value.trim()].length;
    write(length, `${letters}/${length.dataset.most}`);
    length.classList.toggle("excess", letters > Number(length.dataset.most));
  }

  /** A text that is wider than its box is repeated below it, so that all of it can be read before it is sent. */
  function echo() {
    write(part(".echo"), input.value);
    part(".echo").hidden = input.value === "" || input.scrollWidth <= input.clientWidth;
  }

  function explain({ message = "", words = [] }) {
    write(refusal, message);
    input.setAttribute("aria-invalid", message !== "");
    for (const word of view.element.querySelectorAll(".banned li")) {
      word.classList.toggle("used", words.includes(word.textContent));
    }
  }

  function update() {
    const isSending = pendingMove("say", view.state.round) !== null;
    form.hidden = !isSpeaking() || !view.picture;
    input.readOnly = isSending;
    echo();
    write(part(".compose button"), isSending ? gettext("Sending") : gettext("Send"));
    if (view.picture && view.state.round.stage === "ended") place(view.picture, "pointer", null);
  }

  function onMessage(message) {
    if (message.type === "refused") {
      explain(message);
      update();
      input.focus({ preventScroll: true });
    } else if (message.point && view.picture && view.state.round.stage === "listening") {
      place(view.picture, "pointer", message.point).dataset.name = view.state.partner?.nickname ?? "";
    }
  }

  input.value = recall("draft")?.round === id ? recall("draft").text : "";
  countLetters();
  input.addEventListener("input", ({ inputType }) => {
    pasted = input.value !== "" && (pasted || ["insertFromPaste", "insertFromDrop"].includes(inputType));
    view.hasActed = true;
    countLetters();
    echo();
    explain({});
    showTyping();
    saveSoon();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.readOnly) return;
    if (isHalfComposed()) return explain({ message: gettext("Finish the word that you are typing, then send it.") });
    view.hasActed = true;
    save();
    explain({});
    makeMove({ type: "say", round: id, text: input.value, pasted });
    update();
  });
  // If the input lost the focus, a phone's keyboard would close and move the button from under the finger.
  part(".compose button").addEventListener("mousedown", (event) => event.preventDefault());
  for (const type of ["pointermove", "pointerdown"]) view.element.addEventListener(type, () => showPresence());
  addEventListener("resize", echo, { signal });
  addEventListener("beforeunload", save, { signal });
  document.addEventListener("visibilitychange", save, { signal });

  return { update, onMessage, control: () => (form.hidden ? null : input) };
}
