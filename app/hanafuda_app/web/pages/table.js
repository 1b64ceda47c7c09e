// Sitting at a table: what the server's messages and the player's requests do to the state.

/** @import { Advice, Happenings, Message, Position, Request } from "./protocol.js" */
/** @import { Table } from "./state.js" */
import { actOut } from "./acting.js";
import { drawForDealer, showAdvice, showEnd } from "./dialogs.js";
import { box, dialogClosed, isCalm, pause } from "./dom.js";
import { Line } from "./line.js";
import { goTo } from "./seating.js";
import { change, clearNotice, notify, state } from "./state.js";
import { rememberSeat, seatAt } from "./storage.js";

const ANNOUNCEMENT_MS = 3000;
const WATCHING_MS = 700; // between a watched agent's turn and its move
/** @type {Happenings} */
const NOTHING = { events: [], lines: [], special: [] };

/** @type {Line | null} */
let line = null;

/** @param {Table} table */
export const isSpectator = ({ seated }) => Boolean(seated?.settings.watched) || seated?.company === "record";

/** @type {(table: Table) => boolean} */
export const isPlaying = (table) =>
  Boolean(
    table.seated && !isSpectator(table) && !table.latest?.ending && !table.presence?.stand_ins[table.seated.seat],
  );

/** @type {(table: Table, seat: number) => boolean} */
export const canGoOnWithout = (table, seat) => {
  const { presence } = table;
  const away = presence?.away[seat];
  if (!presence || away == null || presence.stand_ins[seat] || !table.isLive || !isPlaying(table)) return false;
  return away + (Date.now() - presence.at) / 1000 > presence.patience + 0.2;
};

/** @param {Request} request Now, or once the line is back. */
export function ask(request) {
  const { table } = state;
  if (!table) return;
  change(table, { asked: { request, number: table.latest?.number }, previewed: null });
  if (table.isLive) line?.send(request);
}

/** @param {Table} table */
function isAnswered({ asked, seated, latest, presence, hint }) {
  if (!asked || !seated) return false;
  const { type, seat } = asked.request;
  if (type === "rematch") return false;
  if (type === "start" || type === "leave") return !seated.waiting;
  if (latest?.ending || presence?.stand_ins[seat ?? seated.seat]) return true;
  if (seat != null) return presence?.away[seat] == null;
  if (type === "resign") return false;
  return latest?.number !== asked.number || (type === "hint" && hint?.number === asked.number);
}

/** @type {(table: Table, seat: number, wanted?: number) => void} */
export const startReview = (table, seat, wanted = 0) => {
  change(table, { review: { seat, wanted, step: null, outline: [], advice: {}, luck: undefined } });
  askForReview(table);
};

/** @param {Table} table */
function askForReview({ review }) {
  if (!review) return;
  line?.send({ type: "review", seat: review.seat, step: review.wanted });
  line?.send({ type: "analyse", seat: review.seat });
}

/** @param {number} step */
export function reviewStep(step) {
  const review = state.table?.review;
  if (!review?.step || step < 0 || step >= review.step.steps) return;
  change(review, { wanted: step });
  line?.send({ type: "review", seat: review.seat, step });
}

/**
 * @param {Table} table
 * @param {Position} position
 * @returns {Happenings}
 */
function recentAt({ shown, recent }, position) {
  if (position.recent) return position.recent;
  const before = shown?.round === position.round && shown.number === position.number ? recent : NOTHING;
  return {
    events: [...before.events, ...position.events],
    lines: [...before.lines, ...position.lines],
    special: [...before.special, ...position.special],
  };
}

/** @param {Table} table @param {Position} position */
async function announce(table, { lines, special, recent }) {
  const news = recent ? [] : lines.filter((_, index) => special[index]);
  if (!news.length) return;
  change(table, { announcements: [...table.announcements, ...news] });
  const forget = () => change(table, { announcements: table.announcements.filter((one) => !news.includes(one)) });
  setTimeout(forget, ANNOUNCEMENT_MS);
  if (!isCalm()) await pause(ANNOUNCEMENT_MS / 3);
}

/** @param {Table} table @param {Position} position */
async function show(table, position) {
  const { id, shown: before } = table;
  const isHere = () => state.table === table;
  if (position.opening && !position.number && !position.ending && !seatAt(id)?.drawn) {
    await dialogClosed();
    if (isHere()) await drawForDealer(position);
    if (!isHere()) return;
    rememberSeat(id, { drawn: true });
  }
  const isSameRound = before?.round === position.round;
  const log = [...(isSameRound && !position.recent ? table.log : []), ...position.lines];
  if (!isSameRound) table.announcements = [];
  change(table, { log, recent: recentAt(table, position), shown: position });
  if (!(position.recent && isSameRound)) await actOut(before, position, table.queue.length > 12 ? 3 : 1, isHere);
  await announce(table, position);
  if (!(position.scoring || position.ending) || before?.ending) return;
  await dialogClosed();
  if (isHere()) await showEnd(position, table.recent);
  if (isHere()) rememberSeat(id, { scored: position.round });
}

/** @param {Table} table */
async function playQueue(table) {
  if (table.isActing) return;
  change(table, { isActing: true, previewed: null });
  for (let next = table.queue.shift(); next && state.table === table; next = table.queue.shift()) {
    await show(table, next);
  }
  change(table, { isActing: false });
  setTimeout(() => table.isPaused || step(table), WATCHING_MS);
}

/** @param {Table} table Let the watched agent move. */
export function step(table) {
  const { seated, latest, isActing, asked } = table;
  const isDue = state.table === table && seated?.settings.watched && latest?.moves.length && !isActing;
  if (isDue && asked?.request.type !== "step") ask({ type: "step", number: latest.number });
}

/** @param {Table} table @param {Position} position */
function enqueue(table, position) {
  const isRoundsEnd = position.scoring && !position.ending;
  if (isRoundsEnd && position.round <= table.lastScoredRound) return; // told again after a lost line
  if (isRoundsEnd) table.lastScoredRound = position.round;
  table.latest = { ...position, at: Date.now() };
  if (table.review) return;
  table.queue.push(position);
  playQueue(table);
}

/** @param {Table} table @param {Advice} advice */
function takeAdvice(table, advice) {
  if (advice.step == null) {
    table.hint = advice;
    if (table.asked?.request.type === "hint" && table.shown && !box.open) showAdvice(table.shown, advice);
  } else if (table.review && table.review.seat === advice.seat) table.review.advice[advice.step] = advice;
}

/** @param {Table} table @param {{message: string, gone: boolean}} closed */
function leave({ id, asked }, { message, gone }) {
  const wasSeated = seatAt(id)?.settings;
  if (gone) rememberSeat(id, null);
  if (gone && asked?.request.type === "leave") location.hash = "";
  else if (gone && !wasSeated) dispatchEvent(new Event("hashchange"));
  else {
    box.close();
    change(state, { page: "farewell", words: message, table: null, notice: null });
  }
}

/** @param {Table} table @param {Message} message */
function receive(table, message) {
  const review = "seat" in message && table.review?.seat === message.seat ? table.review : null;
  switch (message.type) {
    case "closed":
      return leave(table, message);
    case "error":
      table.asked = null;
      notify(message.message);
      break;
    case "seated":
      table.seated = message;
      if (message.waiting && table.asked?.request.type === "replace") table.asked = null; // seats may have moved up
      rememberSeat(table.id, { names: message.names, settings: message.settings });
      break;
    case "presence":
      table.presence = { ...message, at: Date.now() };
      break;
    case "position":
      enqueue(table, message);
      break;
    case "advice":
      takeAdvice(table, message);
      break;
    case "review":
      if (review?.wanted === message.step) review.step = message;
      break;
    case "outline":
      if (review) review.outline = message.steps;
      break;
    case "luck":
      if (review) review.luck = message.luck;
      break;
    case "rematch":
      table.isRematchOffered = true;
      if (table.asked?.request.type === "rematch" && message.seat === table.seated?.seat) {
        return goTo({ table: message.table, token: table.token });
      }
  }
  change(table, isAnswered(table) ? { asked: null } : {});
}

/**
 * @param {string} id
 * @param {string} token
 * @returns What to call on leaving.
 */
export function sit(id, token) {
  /** @type {Table} */
  const table = {
    id,
    token,
    isLive: false,
    seated: null,
    presence: null,
    latest: null,
    queue: [],
    shown: null,
    isActing: false,
    lastScoredRound: seatAt(id)?.scored ?? -1,
    log: [],
    recent: NOTHING,
    announcements: [],
    asked: null,
    hint: null,
    previewed: null,
    isRematchOffered: false,
    isPaused: false,
    isSideOpen: false,
    review: null,
  };
  const own = new Line(id, token, {
    message: (message) => receive(table, message),
    live() {
      change(table, { isLive: true });
      clearNotice("line");
      if (table.asked) own.send(table.asked.request);
      askForReview(table);
    },
    down() {
      table.isLive = false;
      notify("The line is down. Trying again…", { topic: "line", retry: () => own.connect() });
    },
  });
  line = own;
  change(state, { page: "table", table });
  const ticking = setInterval(() => change(table), 500); // for the clock, and for who has been away for long
  return () => {
    clearInterval(ticking);
    own.close();
    state.table = null;
    box.close();
  };
}
