// The countdown and the points on offer. It only mirrors the server's clock, which decides.

import { ngettext } from "../../crowd/js/i18n.js";
import { announce, write } from "./wording.js";

const OFFERS = [
  { within: 10, points: 15 },
  { within: 20, points: 10 },
  { within: 30, points: 7 },
  { within: 40, points: 3 },
  { within: Infinity, points: 1 },
];
const HURRY = 10;

export function clock(element, signal) {
  const dial = element.querySelector(".clock");
  let round;
  let heardAt;

  function tick() {
    const isRunning = round.stage === "speaking" || round.stage === "listening";
    const passed = isRunning ? (performance.now() - heardAt) / 1000 : 0;
    const left = Math.max(0, (round.seconds_left ?? round.seconds) - passed);
    const isLate = isRunning && left <= Math.min(HURRY, round.seconds / 3);
    if (isLate && !dial.classList.contains("hurry")) {
      announce(ngettext("%(count)s second left.", "%(count)s seconds left.", Math.ceil(left)));
    }
    dial.classList.toggle("hurry", isLate);
    dial.style.setProperty("--left", left / round.seconds);
    write(dial.querySelector("b"), Math.ceil(left));
    element.querySelector(".offer").style.display = round.practice ? "none" : "";
    write(element.querySelector(".offer b"), `+${OFFERS.find(({ within }) => round.seconds - left <= within).points}`);
  }

  const ticking = setInterval(tick, 200);
  signal.addEventListener("abort", () => clearInterval(ticking));
  return (state) => {
    [round, heardAt] = [state.round, performance.now()];
    tick();
  };
}
