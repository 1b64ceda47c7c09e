// Taking a seat: at a new table, at somebody else's, or before a record.

import { attempt, get, post, Refusal } from "./server.js";
import { rememberSeat, seatAt } from "./storage.js";

const MAX_FILE_BYTES = 64e6;

/** @param {{table: string, token: string}} seat */
export function goTo({ table, token }) {
  rememberSeat(table, { token });
  if (location.hash === `#${table}`) dispatchEvent(new Event("hashchange"));
  else location.hash = table;
}

let isSeating = false;
addEventListener("hashchange", () => {
  isSeating = false;
});

/**
 * A second click must not take another seat.
 * @param {() => Promise<{table: string, token: string}>} job
 */
const takeSeat = (job) =>
  attempt(async () => {
    if (isSeating) return;
    isSeating = true;
    goTo(
      await job().catch((error) => {
        isSeating = false;
        throw error;
      }),
    );
  });

/** @param {object} table */
export const openTable = (table) => takeSeat(() => post("tables", table));

/**
 * The token is made and kept here first, so that the seat is ours even if the answer is lost.
 * @param {string} table
 * @param {string} name
 */
export const join = (table, name) =>
  takeSeat(async () => {
    const random = Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0"));
    const token = seatAt(table)?.token ?? random.join("");
    rememberSeat(table, { token });
    return post(`tables/${encodeURIComponent(table)}/seats`, { name, token });
  });

/**
 * @param {File} file Of records, one a line.
 * @param {number} match From 1.
 */
export const openRecord = (file, match) =>
  takeSeat(async () => {
    if (file.size > MAX_FILE_BYTES) throw new Refusal(`${file.name} is over the limit of 64 MB.`, 413);
    const lines = (await file.text()).split(/[\r\n]/).filter((line) => line.trim());
    const line = lines[match - 1];
    if (!line) throw new Refusal(`${file.name} has no match ${match}: it holds ${lines.length}.`, 400);
    return get("records", { method: "POST", body: line.trim() });
  });
