// The completion code, and all that a worker can do with it.

import { gettext } from "./i18n.js";
import { recall, remember } from "./memory.js";

async function copy(code) {
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    return true;
  } catch {
    // Frames and plain http have no clipboard API.
    return document.execCommand("copy");
  }
}

/** Someone who goes on without copying a code, or withdraws, still needs it to be paid. */
export function keepCode(code) {
  const codes = recall("codes") ?? [];
  if (code && !codes.includes(code)) remember("codes", [...codes, code]);
}

export function showEarlierCodes(card, latest) {
  const earlier = (recall("codes") ?? []).filter((code) => code !== latest);
  card.querySelector(".earlier code").textContent = earlier.join(", ");
  card.querySelector(".earlier").hidden = earlier.length === 0;
}

/** Brings to life the parts of `completion.html` that are inside `card`. */
export function showCompletion(card, code) {
  const part = (selector) => card.querySelector(selector);
  part(".code").textContent = code;
  document.querySelector("#handover [name=code]")?.setAttribute("value", code);
  part(".copied").textContent = "";
  part(".copy").onclick = async () => {
    const isCopied = await copy(part(".code"));
    part(".copied").textContent = isCopied ? gettext("Copied.") : gettext("The code is selected. Please copy it yourself.");
  };
}
