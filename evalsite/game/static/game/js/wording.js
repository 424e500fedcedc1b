// What a state means, in words.

import { formatNumber, gettext } from "../../crowd/js/i18n.js";

const NOTICES = {
  "partner-left": gettext("Your partner has left. You keep your points and can play on."),
  "partner-idle": gettext("Your partner stopped playing. You keep your points and can play on."),
  "you-were-idle": gettext("You were idle for a while, so the game went on without you."),
  "you-were-away": gettext("You were disconnected for a while, so the game went on without you."),
};

export const noticeOf = (state) => NOTICES[state.notice] ?? null;

/** `liveName` is who the round began with, if that was a person. */
export function partnerLine({ round, partner, phase, notice }, liveName) {
  if (round.practice) return gettext("Practice: this round does not count");
  const name = round.live && partner ? partner.nickname : liveName;
  if (round.live && partner) {
    if (!partner.connected) return gettext("%(name)s is reconnecting…", { name });
    if (phase === "lobby") return gettext("Waiting for %(name)s", { name });
    if (partner.ready) return gettext("%(name)s is ready for more", { name });
  } else if (name && notice?.startsWith("partner")) return gettext("%(name)s has left", { name });
  if (name) return gettext("with %(name)s", { name });
  if (round.live) return gettext("with another player");
  return round.role === "listener" ? gettext("Your partner is a recording") : gettext("Recorded for a later player");
}

/** What the speaker is doing, whose name may not be known. */
export function activityOf(name, isTyping) {
  if (!name) return isTyping ? gettext("Your partner is typing") : gettext("Your partner is looking");
  return isTyping ? gettext("%(name)s is typing", { name }) : gettext("%(name)s is looking", { name });
}

function success(isListener, took) {
  const time = { seconds: formatNumber(took, { minimumFractionDigits: 1, maximumFractionDigits: 1 }) };
  if (isListener) return gettext("You found it in %(seconds)s seconds.", time);
  return gettext("Your partner found it in %(seconds)s seconds.", time);
}

function miss(isListener, click) {
  if (isListener) return gettext("It was the outlined one.");
  return click ? gettext("Your partner picked the spot with the cross.") : gettext("Your partner could not find it.");
}

/** A heading and a sentence about a round that has ended. */
export function verdictOf({ outcome, role, click, took, text }) {
  const isListener = role === "listener";
  switch (outcome) {
    case "success":
      return [gettext("Found it!"), success(isListener, took)];
    case "miss":
      return [click ? gettext("Missed") : gettext("Not found"), miss(isListener, click)];
    case "timeout":
      return [
        gettext("Time’s up"),
        text === null ? gettext("The outlined one was to be described.") : gettext("Nothing was picked in time."),
      ];
    case "queued":
      return [gettext("Description saved"), gettext("You get the points when a later player finds it.")];
    case "reported":
      return [
        gettext("Reported"),
        isListener ? gettext("Thank you for telling us.") : gettext("Your partner reported this description."),
      ];
    default:
      return [gettext("Round ended early"), gettext("This round does not count.")];
  }
}

/** Read out by screen readers. */
export function announce(text) {
  const log = document.getElementById("announcements");
  if (!text || [...log.children].some((line) => line.textContent === text)) return;
  const line = log.appendChild(Object.assign(document.createElement("p"), { textContent: text }));
  setTimeout(() => line.remove(), 3000);
}

/** Leaves equal text alone, so that neither a selection nor a screen reader is disturbed. */
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}
