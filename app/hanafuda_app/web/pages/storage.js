// What this browser remembers.

/** @import { Settings } from "./protocol.js" */

/**
 * @typedef {object} KeptSeat
 * @property {string} token
 * @property {string[]} [names] With `settings`, once the server has confirmed the seat.
 * @property {Settings} [settings]
 * @property {number} [since] When it was taken.
 * @property {boolean} [drawn] Whether the draw for first dealer has been seen.
 * @property {number} [scored] The last round whose score has been seen.
 */

/** @typedef {{name: string, labels: boolean, settings: Partial<Settings>, seats: Record<string, KeptSeat>}} Kept */

/** @type {Kept} It also holds what a browser refuses to store. */
const unsaved = { name: "", labels: true, settings: {}, seats: {} };

/** @type {<Key extends keyof Kept>(key: Key) => Kept[Key]} */
export const recall = (key) => {
  try {
    return JSON.parse(localStorage.getItem(`hanafuda.${key}`) ?? "null") ?? unsaved[key];
  } catch {
    return unsaved[key];
  }
};

/** @type {<Key extends keyof Kept>(key: Key, value: Kept[Key]) => void} */
export const remember = (key, value) => {
  try {
    localStorage.setItem(`hanafuda.${key}`, JSON.stringify(value));
  } catch {
    unsaved[key] = value;
  }
};

/** @type {(table: string) => KeptSeat | undefined} */
export const seatAt = (table) => new Map(Object.entries(recall("seats"))).get(table);

/**
 * @param {string} table
 * @param {Partial<KeptSeat> | null} changes Null forgets it.
 */
export function rememberSeat(table, changes) {
  const seats = { ...recall("seats"), [table]: { token: "", since: Date.now(), ...seatAt(table), ...changes } };
  if (!changes) delete seats[table];
  remember("seats", seats);
}
