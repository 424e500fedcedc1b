/** Runs `action` at most once in `gap` milliseconds, and always for the last call. */
export function paced(action, gap, signal) {
  let timer = null;
  let waiting = null;

  function run() {
    timer = null;
    if (!waiting || signal.aborted) return;
    action(...waiting);
    waiting = null;
    timer = setTimeout(run, gap);
  }

  return (...values) => {
    waiting = values;
    if (timer === null) run();
  };
}
