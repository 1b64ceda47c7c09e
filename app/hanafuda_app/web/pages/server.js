// Requests to the server, and what it offers.

/** @import { Offer } from "./protocol.js" */
import { pause } from "./dom.js";
import { change, clearNotice, notify, state } from "./state.js";

const PATIENCE_MS = 10_000;

export class Unreachable extends Error {
  message = "The server cannot be reached.";
}

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * The answer's body.
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options = {}) {
  const lost = () => Promise.reject(new Unreachable());
  const answer = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options }).catch(lost);
  const body = await answer.blob().catch(lost);
  if (answer.ok) return body;
  if (body.type !== "application/json") return lost(); // a proxy's page
  throw new Refusal(JSON.parse(await body.text()).message, answer.status);
}

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export const get = async (path, options) => JSON.parse(await (await request(`/api/${path}`, options)).text());

/** @type {(path: string, body: object) => Promise<any>} */
export const post = (path, body) => get(path, { method: "POST", body: JSON.stringify(body) });

/** @param {string} token */
export const asSeat = (token) => ({ headers: { authorization: `Bearer ${token}` } });

/**
 * Run a job that needs the server. If that cannot be reached, the notice offers to run it again.
 * @param {() => Promise<unknown>} job
 */
export async function attempt(job) {
  const address = location.hash;
  clearNotice("attempt");
  try {
    await job();
  } catch (error) {
    if (!(error instanceof Unreachable || error instanceof Refusal)) throw error;
    if (location.hash !== address) return;
    notify(error.message, { topic: "attempt", retry: error instanceof Unreachable ? () => attempt(job) : undefined });
  }
}

/** @type {Offer} */
export const offer = { cards: [], games: {}, agents: [], about_agents: {}, checkpoints: [] };

/** A server's first start compiles the games, which takes a while. */
export async function fetchOffer() {
  for (let status = await get("status"); status.preparing; status = await get("status")) {
    change(state, {
      words: `Preparing ${status.preparing}, game ${status.done + 1} of ${status.games}. A first start takes about a minute.`,
    });
    await pause(500);
  }
  Object.assign(offer, await get("offer"));
}
