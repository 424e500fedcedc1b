// One round's screen, from loading its picture to its result. The picture stays put throughout.

import { gettext } from "../../crowd/js/i18n.js";
import { fromTemplate } from "../../crowd/js/shell.js";
import { clock } from "./clock.js";
import { send } from "./connection.js";
import { isDialogOpen } from "./dialogs.js";
import { listener } from "./listener.js";
import { result } from "./result.js";
import { loadScene, outline } from "./scene.js";
import { speaker } from "./speaker.js";
import { announce, noticeOf, partnerLine, write } from "./wording.js";

const ROLES = {
  speaker: { title: gettext("You describe"), play: speaker },
  listener: { title: gettext("You find"), play: listener },
};
const LONG = 50;

export function roundScreen(first, signal) {
  const element = fromTemplate("round");
  const part = (selector) => element.querySelector(selector);
  const { id, role, image } = first.round;
  const view = { element, part, state: first, picture: null, hasActed: false };
  for (const selector of [".report", ".alone", ".give-up", ".awaited"]) part(selector).hidden = true;
  const player = ROLES[role].play(view, signal);
  const ending = result(view, signal);
  const setClock = clock(element, signal);
  let hasSaidShown = false;
  let liveName = null;

  function sayShown() {
    if (hasSaidShown || !view.picture || document.hidden || view.state.round.stage !== "loading") return;
    hasSaidShown = true;
    send({ type: "shown", round: id });
  }

  function tell(selector, text) {
    if (text && part(selector).textContent !== text) announce(text);
    write(part(selector), text ?? "");
    part(selector).hidden = !text;
  }

  function moveFocus() {
    const control = ending.control() ?? player.control() ?? part(".role");
    if (control.hasAttribute("data-focus")) return;
    part("[data-focus]")?.removeAttribute("data-focus");
    control.setAttribute("data-focus", "");
    if (!isDialogOpen()) control.focus({ preventScroll: true });
  }

  function draw() {
    const { round, partner } = view.state;
    if (round.live && partner) liveName = partner.nickname;
    element.dataset.stage = view.picture || round.stage === "ended" ? round.stage : "loading";
    part(".stage .waiting").hidden = view.picture !== null && round.stage !== "loading";
    tell(".role", ROLES[role].title);
    tell(".partner", partnerLine(view.state, liveName));
    tell(".news", noticeOf(view.state));
    tell(".said", element.dataset.stage === "loading" ? null : round.text);
    part(".said").classList.toggle("long", round.text?.length > LONG);
    if (view.picture && round.target) outline(view.picture, round.target);
    player.update();
    ending.update();
    moveFocus();
    sayShown();
  }

  function update(state, isNewSocket) {
    view.state = state;
    if (isNewSocket) hasSaidShown = false;
    setClock(state);
    draw();
  }

  element.dataset.role = role;
  element.style.setProperty("--ratio", image.width / image.height);
  document.addEventListener("visibilitychange", sayShown, { signal });
  loadScene(element, image, signal).then((picture) => {
    view.picture = picture;
    if (picture) draw();
  });
  return { element, update, onMessage: player.onMessage };
}
