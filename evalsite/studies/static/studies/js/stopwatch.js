import { help } from "../../crowd/js/shell.js";

/** Counts on from `seconds` while the step can be seen: not in a hidden tab, nor behind the help. */
export function stopwatch(seconds, signal) {
  let since = null;

  function read() {
    const now = performance.now();
    if (since !== null) seconds += (now - since) / 1000;
    since = document.hidden || help.open ? null : now;
    return Math.round(seconds * 1000) / 1000;
  }

  const helpWatcher = new MutationObserver(read);
  helpWatcher.observe(help, { attributeFilter: ["open"] });
  signal.addEventListener("abort", () => helpWatcher.disconnect());
  document.addEventListener("visibilitychange", read, { signal });
  requestAnimationFrame(read);
  return read;
}
