// All that the page knows. Handlers change it through `change`, and the page is then drawn from it.

/** @import { Advice, Happenings, Luck, Position, Presence, Request, Seated, Standing, Step } from "./protocol.js" */
/** @import { Phrase, StepOutline, Summary } from "./protocol.js" */

/**
 * @typedef {object} Review
 * @property {number} seat Whose moves are judged.
 * @property {number} wanted The step that was last asked for.
 * @property {Step | null} step The one on the felt.
 * @property {StepOutline[]} outline
 * @property {Record<number, Advice>} advice By step.
 * @property {Luck | null | undefined} luck Undefined until it is worked out; null for an unfinished match.
 */

/**
 * @typedef {object} Table
 * @property {string} id
 * @property {string} token
 * @property {boolean} isLive Whether the server has greeted this socket, and still answers.
 * @property {Seated | null} seated
 * @property {(Presence & {at: number}) | null} presence With the time of its coming.
 * @property {(Position & {at: number}) | null} latest The server's last word, which the felt may lag behind.
 * @property {Position[]} queue Those that are still to be acted out.
 * @property {Position | null} shown
 * @property {boolean} isActing
 * @property {number} lastScoredRound The last whose score has been queued.
 * @property {Phrase[]} log This round's moves.
 * @property {Happenings} recent Since this seat's last move.
 * @property {Phrase[]} announcements
 * @property {{request: Request, number?: number} | null} asked It is sent again after a lost line, until answered.
 * @property {Advice | null} hint
 * @property {number | null} previewed The action whose outcome is being shown.
 * @property {boolean} isRematchOffered
 * @property {boolean} isPaused While watching agents.
 * @property {boolean} isSideOpen On a narrow screen.
 * @property {Review | null} review
 */

/**
 * @typedef {object} State
 * @property {"preparing" | "home" | "invitation" | "farewell" | "table"} page
 * @property {string} words What the pages `preparing` and `farewell` say.
 * @property {{text: string, topic?: string, retry?: () => void} | null} notice
 * @property {string} pointer The last one used: mouse, touch, pen or keyboard.
 * @property {Summary[] | null} lobby Null while it cannot be had.
 * @property {Record<string, Standing | "gone">} standings Of this browser's tables.
 * @property {(Summary & {waiting: boolean}) | null} invitation
 * @property {Table | null} table
 */

/** @type {State} */
export const state = {
  page: "preparing",
  words: "Reaching the server…",
  notice: null,
  pointer: "mouse",
  lobby: [],
  standings: {},
  invitation: null,
  table: null,
};

let draw = () => {};

/** @param {() => void} drawing */
export function drawWith(drawing) {
  draw = drawing;
  draw();
}

/**
 * @template {object} Part
 * @param {Part} part The state, or an object within it.
 * @param {Partial<Part>} changes
 */
export function change(part, changes = {}) {
  Object.assign(part, changes);
  draw();
}

/**
 * A notice that can be retried stays until its topic is cleared; any other goes by itself.
 * @param {string} text
 * @param {{topic?: string, retry?: () => void}} more
 */
export function notify(text, more = {}) {
  const notice = { text, ...more };
  change(state, { notice });
  if (!more.retry) setTimeout(() => state.notice === notice && change(state, { notice: null }), 5000);
}

/** @param {string} topic */
export function clearNotice(topic) {
  if (state.notice?.topic === topic) change(state, { notice: null });
}
