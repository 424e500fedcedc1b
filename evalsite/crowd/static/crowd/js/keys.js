// What a key press means, on any layout and with any input method.

const NOT_TEXT = ["button", "checkbox", "radio", "range", "submit"];
// The zeros of the Western, Arabic and Persian digits.
const ZEROS = [0x30, 0x660, 0x6f0];

/** Whether an input method has the key. Safari ends a composition before its last key, and marks that key 229. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/** Whether the key belongs to a text that is being written. */
export function isTyping(event) {
  const { target } = event;
  const isField = target instanceof HTMLInputElement ? !NOT_TEXT.includes(target.type) : target instanceof HTMLTextAreaElement;
  return isField || Boolean(target.isContentEditable) || isComposing(event);
}

/** Whether the page may act on the key: it is not typing, nor the browser's own, and no dialog is open. */
export function isShortcut(event) {
  return !(isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"));
}

/** The key's digit as a number, or null. Its position counts too, because AZERTY needs Shift for digits. */
export function digitOf({ key, code }) {
  const point = key.length === 1 ? key.normalize("NFKC").codePointAt(0) : NaN;
  const zero = ZEROS.find((each) => point >= each && point <= each + 9);
  if (zero) return point - zero;
  return /^Digit\d$/.test(code) ? Number(code.at(-1)) : null;
}

/** The key's Latin letter in lower case, or null. On a layout of another script, it is the one that QWERTY has there. */
export function letterOf({ key, code }) {
  const written = key.normalize("NFKC").toLowerCase();
  if (/^[a-z]$/.test(written)) return written;
  const isOtherScript = /[^\p{ASCII}\p{Script=Latin}]/u.test(written);
  return isOtherScript && /^Key[A-Z]$/.test(code) ? code.at(-1).toLowerCase() : null;
}
