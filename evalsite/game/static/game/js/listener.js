// The listener's part of a round: aiming by mouse, finger or keys, and the one click.

import { DIRECTIONS, isArrow } from "../../crowd/js/box-keys.js";
import { clamp } from "../../crowd/js/boxes.js";
import { gettext } from "../../crowd/js/i18n.js";
import { isShortcut } from "../../crowd/js/keys.js";
import { watchReading } from "../../crowd/js/reading.js";
import { send } from "./connection.js";
import { confirmReport } from "./dialogs.js";
import { makeMove, pendingMove } from "./moves.js";
import { paced } from "./pace.js";
import { place } from "./scene.js";
import { activityOf, write } from "./wording.js";

const POINTER_EVERY = 70;
const TYPING_LASTS = 2000;
const STEPS_ACROSS = 50;
// Nobody reads and aims this fast: an earlier press was meant for something else.
const TOO_SOON = 350;

export function listener(view, signal) {
  const { part } = view;
  const { id, image } = view.state.round;
  const stage = () => view.state.round.stage;
  const isRunning = () => stage() === "speaking" || stage() === "listening";
  const showPointer = paced((point) => isRunning() && send({ type: "pointer", point }), POINTER_EVERY, signal);
  const inside = ([x, y]) => [clamp(x, 0, image.width - 0.1), clamp(y, 0, image.height - 0.1)];
  const tidy = (point) => inside(point).map((value) => Math.round(value * 10) / 10);
  const reading = watchReading(view.element, ".said", signal);
  let openedAt = Infinity;
  let pressedAt = null;
  let crosshair = null;
  let typing;

  const isOpen = () => stage() === "listening" && view.picture && !pendingMove("click", view.state.round);
  const canChoose = () => isOpen() && performance.now() - openedAt > TOO_SOON;

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = view.picture.frame.getBoundingClientRect();
    return tidy([((clientX - left) * image.width) / width, ((clientY - top) * image.height) / height]);
  }

  function aim(point) {
    if (!isRunning()) return;
    view.hasActed = true;
    showPointer(point);
  }

  function choose(point) {
    if (!reading.isRead()) return reading.showMore();
    view.hasActed = true;
    makeMove({ type: "click", round: id, point });
    update();
  }

  function onKey(event) {
    if (!view.picture || !isRunning() || !isShortcut(event)) return;
    if (isArrow(event)) {
      event.preventDefault();
      const step = (Math.max(image.width, image.height) / STEPS_ACROSS) * (event.shiftKey ? 5 : 1);
      const from = crosshair ?? [image.width / 2, image.height / 2];
      crosshair = tidy(from.map((value, axis) => value + step * DIRECTIONS[event.key][axis]));
      view.picture.frame.focus({ preventScroll: true });
      place(view.picture, "crosshair", crosshair);
      aim(crosshair);
    } else if (event.key === "Enter" && crosshair && !event.target.closest("button") && canChoose()) {
      event.preventDefault();
      choose(crosshair);
    }
  }

  function takePicture({ frame }) {
    frame.tabIndex = 0;
    frame.setAttribute("role", "application");
    frame.setAttribute("aria-label", gettext("The picture. Arrow keys aim, and Enter picks."));
    frame.addEventListener("pointermove", (event) => aim(pointOf(event)));
    frame.addEventListener("pointerdown", (event) => {
      pressedAt = canChoose() ? pointOf(event) : null;
      aim(pointOf(event));
    });
    frame.addEventListener("pointerup", (event) => (pressedAt &&= pointOf(event)));
    frame.addEventListener("click", () => pressedAt && canChoose() && choose(pressedAt));
  }

  function showTyping(isTyping) {
    const name = view.state.round.live && view.state.partner?.nickname;
    part(".awaited").classList.toggle("typing", isTyping);
    write(part(".awaited > :last-child"), activityOf(name, isTyping));
  }

  function update() {
    const { round } = view.state;
    if (isOpen()) openedAt = Math.min(openedAt, performance.now());
    view.element.classList.toggle("aiming", Boolean(isOpen()));
    part(".awaited").hidden = stage() !== "speaking";
    showTyping(part(".awaited").classList.contains("typing"));
    part(".give-up").hidden = stage() === "ended";
    part(".give-up").disabled = !isOpen();
    part(".report").hidden = round.text === null;
    part(".report").disabled = round.reported;
    write(part(".report"), round.reported ? gettext("Reported") : gettext("Report"));
    if (!view.picture) return;
    if (!view.picture.frame.hasAttribute("role")) takePicture(view.picture);
    if (stage() === "ended") place(view.picture, "crosshair", null);
    else place(view.picture, "click", pendingMove("click", round)?.point);
  }

  function onMessage({ type }) {
    if (type === "refused") update();
    if (type !== "typing") return;
    showTyping(true);
    clearTimeout(typing);
    typing = setTimeout(showTyping, TYPING_LASTS, false);
  }

  part(".give-up").addEventListener("click", () => canChoose() && choose(null));
  part(".report").addEventListener("click", () =>
    confirmReport(view.state.round.text, () => {
      view.hasActed = true;
      makeMove({ type: "report", round: id });
    }),
  );
  document.addEventListener("keydown", onKey, { signal });

  return { update, onMessage, control: () => (isRunning() ? view.picture?.frame : null) };
}
