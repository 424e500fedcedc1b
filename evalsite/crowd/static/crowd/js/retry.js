const notice = document.getElementById("trouble");
const FIRST_WAIT = 500;
const LONGEST_WAIT = 10_000;

export function showTrouble(message, { canRetry = true } = {}) {
  const text = notice.querySelector("span");
  if (text.textContent !== message) text.textContent = message;
  notice.querySelector("button").hidden = !canRetry;
  notice.classList.add("warning");
  notice.hidden = false;
}

/** For a wait that is nobody's fault, and that pressing a button would not shorten. */
export function showWaiting(message) {
  showTrouble(message, { canRetry: false });
  notice.classList.remove("warning");
}

export function clearTrouble() {
  notice.hidden = true;
}

/** Waits longer after each failure, unless the network returns or the worker asks to try now. */
export async function backOff(failures, leastSeconds = 0) {
  // The jitter keeps a crowd from returning all at once to a server that has just restarted.
  const usual = Math.min(FIRST_WAIT * 2 ** failures, LONGEST_WAIT) * (0.75 + Math.random() / 2);
  const wait = Math.max(usual, 1000 * leastSeconds * (1 + Math.random() / 2));
  const waiting = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, wait);
    addEventListener("online", resolve, { signal: waiting.signal });
    notice.querySelector("button").addEventListener("click", resolve, { signal: waiting.signal });
  });
  waiting.abort();
}
