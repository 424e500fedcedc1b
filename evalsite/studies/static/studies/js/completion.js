// The completion code, and all that a worker can do with it.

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

/** Brings to life the parts of `completion.html` that are inside `card`. */
export function showCompletion(card, code) {
  const part = (selector) => card.querySelector(selector);
  part(".code").textContent = code;
  part(".copied").textContent = "";
  part(".copy").onclick = async () => {
    const isCopied = await copy(part(".code"));
    part(".copied").textContent = isCopied ? "Copied." : "The code is selected. Please copy it yourself.";
  };
}
