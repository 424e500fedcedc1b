// The worker protocol. Every call is safe to repeat, so each one is repeated until the server has spoken.

import { gettext } from "./i18n.js";
import { forget, recall, remember } from "./memory.js";
import { askPreview, isPreview } from "./preview.js";
import { backOff, clearTrouble, showTrouble, showWaiting } from "./retry.js";
import { paidRoute } from "./shell.js";

const SLOW = 4000;
const TIMEOUT = 20_000;
const PASSING_STATUSES = [408, 429];
// A proxy refuses with a page of its own.
const TOO_LARGE = { error: "too-large", message: gettext("That was too much to send, so it was not saved.") };
const OUR_FIELDS = ["step", "token", "error", "turned_away", "withdrawn"];

/** A refusal's sentence. The server cannot tell the language of somebody whose token or link it does not know. */
export function reasonFor({ error, message }) {
  if (error === "token" && !isPreview) return gettext("We do not recognise this browser. Please start again.");
  return error === "unknown" ? gettext("This link does not lead to a task. Check that it is whole.") : message;
}

export class Refusal extends Error {
  constructor(reply) {
    super(reasonFor(reply));
    this.code = reply.error;
  }
}

/** Someone has nothing to do but hand in: no slot was left, or they finished and then withdrew. */
export class TurnedAway extends Error {
  constructor({ code, withdrawn }) {
    super();
    Object.assign(this, { completionCode: code, withdrawn });
  }
}

/** The server's reply, or null if none came. A proxy's or a hotspot's own page counts as none. */
async function attempt(name, body) {
  const token = recall("token");
  try {
    if (isPreview) return await askPreview(name, body);
    const response = await fetch(`/api/${name}/`, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT),
    });
    if (response.status === 413) return TOO_LARGE;
    const reply = await response.json();
    if (reply.error === "busy") return { ...reply, retryAfter: Number(response.headers.get("Retry-After")) || 0 };
    if (response.status >= 500 || PASSING_STATUSES.includes(response.status)) return null;
    return OUR_FIELDS.some((field) => reply[field]) ? reply : null;
  } catch {
    return null;
  }
}

async function call(name, body) {
  const advice =
    name === "answer" ? gettext("Your answer is kept and will be sent.") : gettext("Please keep this page open.");
  const slow = setTimeout(showTrouble, SLOW, `${gettext("The connection is slow.")} ${advice}`, { canRetry: false });
  for (let failures = 0; ; failures++) {
    const reply = await attempt(name, body);
    clearTimeout(slow);
    if (reply?.error === "busy") {
      showWaiting(`${reply.message} ${gettext("This page keeps trying by itself.")}`);
      await backOff(failures, reply.retryAfter);
      continue;
    }
    if (reply) {
      clearTrouble();
      if (reply.error) throw new Refusal(reply);
      return reply;
    }
    showTrouble(`${gettext("No connection to the study. Trying again…")} ${advice}`);
    await backOff(failures);
  }
}

function randomName() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Keeps the token, and resolves to the first step where there is one. */
export async function join(key, route = "join") {
  // Kept before it is sent: if the reply is lost, the same nonce finds the same worker.
  const nonce = recall("nonce") ?? randomName();
  remember("nonce", nonce);
  const reply = await call(paidRoute ?? route, { key, consent: true, nonce }).catch((refusal) => {
    // Someone refused has not joined, and is asked for consent afresh on another visit.
    forget("nonce");
    throw refusal;
  });
  if (reply.turned_away) throw new TurnedAway(reply);
  remember("token", reply.token);
  return reply.step;
}

export function withdraw(erase) {
  return call("withdraw", { erase });
}

export async function currentStep() {
  return (await call("step")).step;
}

export async function anotherAssignment() {
  return (await call("more", {})).step;
}

/** Sends `{step, answer, seconds}`, which is kept until the server has taken it or can never take it. */
export async function send(answer) {
  remember("pending", answer);
  try {
    const { step } = await call("answer", answer);
    forget("pending", "draft");
    return step;
  } catch (refusal) {
    if (!["step", "invalid", "too-large"].includes(refusal.code)) throw refusal;
    forget("pending");
    const step = await currentStep();
    return { notice: refusal.message, ...step };
  }
}
