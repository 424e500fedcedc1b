// What a state means, in words.

const NOTICES = {
  "partner-left": "Your partner has left. You keep your points and can play on.",
  "partner-idle": "Your partner stopped playing. You keep your points and can play on.",
  "you-were-idle": "You were idle for a while, so the game went on without you.",
  "you-were-away": "You were disconnected for a while, so the game went on without you.",
};

export const noticeOf = (state) => NOTICES[state.notice] ?? null;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** `liveName` is who the round began with, if that was a person. */
export function partnerLine({ round, partner, phase, notice }, liveName) {
  if (round.practice) return "Practice: this round does not count";
  if (round.live && partner) {
    if (!partner.connected) return `${partner.nickname} is reconnecting…`;
    if (phase === "lobby") return `Waiting for ${partner.nickname}`;
    return partner.ready ? `${partner.nickname} is ready for more` : `with ${partner.nickname}`;
  }
  if (liveName) return notice?.startsWith("partner") ? `${liveName} has left` : `with ${liveName}`;
  if (round.live) return "with another player";
  return round.role === "listener" ? "Your partner is a recording" : "Recorded for a later player";
}

/** A heading and a sentence about a round that has ended. */
export function verdictOf({ outcome, role, click, took, text }) {
  const isListener = role === "listener";
  const finder = isListener ? "You" : "Your partner";
  switch (outcome) {
    case "success":
      return ["Found it!", `${finder} found it in ${took.toFixed(1)} seconds.`];
    case "miss":
      if (!click) return ["Not found", isListener ? "It was the outlined one." : "Your partner could not find it."];
      return ["Missed", isListener ? "It was the outlined one." : "Your partner picked the spot with the cross."];
    case "timeout":
      return ["Time’s up", text === null ? "The outlined one was to be described." : "Nothing was picked in time."];
    case "queued":
      return ["Description saved", "You get the points when a later player finds it."];
    case "reported":
      return ["Reported", isListener ? "Thank you for telling us." : "Your partner reported this description."];
    default:
      return ["Round ended early", "This round does not count."];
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
