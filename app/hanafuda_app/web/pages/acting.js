// Acting out what happened between two positions: a card is played, meets the field, and is swept away.

/** @import { GameEvent, Layout, Position, Seat } from "./protocol.js" */
import { isCalm, pause } from "./dom.js";
import { layOut, lightUp } from "./felt.js";
import { withMotion } from "./motion.js";
import { offer } from "./server.js";

const KINDS = ["lights", "animals", "ribbons", "plains"];

/** @type {(cards: number[] | null, gone: (number | null)[]) => number[]} */
const without = (cards, gone) => (cards ?? []).filter((id) => !gone.includes(id));

/** @param {Seat} seat @param {number[]} cards */
function leaveHand(seat, cards) {
  seat.hidden = Math.max(0, seat.hidden - without(cards, seat.hand).length);
  seat.hand = without(seat.hand, cards);
}

/** @param {Seat} seat @param {string} name @param {number} id */
function addToPile(seat, name, id) {
  const pile = seat.piles.find((one) => one.name === name);
  if (pile) pile.cards = [...pile.cards, id].sort((a, b) => a - b);
  else seat.piles.push({ name, cards: [id] });
  seat.piles.sort((a, b) => KINDS.indexOf(a.name) - KINDS.indexOf(b.name));
}

/** @type {(position: Layout, id: number) => string} */
const pileOf = ({ seats }, id) =>
  seats.flatMap((seat) => seat.piles).find((pile) => pile.cards.includes(id))?.name ?? `${offer.cards[id].kind}s`;

/**
 * Each changes a copy of the position as far as the eye needs. The server's own position follows at the end.
 * @type {Record<string, (frame: Layout, event: GameEvent, after: Layout) => void>}
 */
const SCENES = {
  play(frame, { seat, cards }) {
    leaveHand(frame.seats[seat], cards);
    frame.pending = cards[0];
  },
  turn(frame, { cards }) {
    if (frame.pending != null) frame.field?.push(frame.pending); // a played card that waits for this one
    frame.stock -= 1;
    frame.pending = cards[0];
  },
  lay(frame, { cards }) {
    frame.field = [...without(frame.field, cards), ...cards];
    if (cards.some((id) => id === frame.pending)) frame.pending = null;
  },
  capture(frame, { seat, cards }, after) {
    leaveHand(frame.seats[seat], without(cards, [...(frame.field ?? []), frame.pending])); // a whole month at once
    frame.field = without(frame.field, cards);
    if (cards.some((id) => id === frame.pending)) frame.pending = null;
    for (const id of cards) addToPile(frame.seats[seat], pileOf(after, id), id);
  },
  shelve(frame, { seat, cards }) {
    leaveHand(frame.seats[seat], cards);
    addToPile(frame.seats[seat], "shelf", cards[0]);
  },
};

/**
 * @param {Position | null} before
 * @param {Position} after
 * @param {number} speed
 * @param {() => boolean} goesOn Whether the felt is still this match's.
 */
export async function actOut(before, after, speed, goesOn) {
  if (before?.round !== after.round || isCalm()) return withMotion(() => layOut(after), { dealt: true, speed });
  const frame = { ...structuredClone(before), moves: [] };
  /** @type {Record<string, number | undefined>} */
  const from = {};
  for (const event of after.events) {
    if (!["turn", "draw", "take"].includes(event.kind)) for (const id of event.cards) from[id] ??= event.seat;
    else if (event.cards.length) from[event.cards[0]] = -1;
    if (!Object.hasOwn(SCENES, event.kind)) continue;
    SCENES[event.kind](frame, event, after);
    const landed = withMotion(() => layOut(frame), { from, speed });
    lightUp(frame.pending);
    await landed;
    await pause((frame.pending == null ? 60 : 280) / speed);
    if (!goesOn()) return;
  }
  await withMotion(() => layOut(after), { from, speed });
}
