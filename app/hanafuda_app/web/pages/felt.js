// Laying a position out on the felt.

/** @import { Advice, Layout, Move, Presence } from "./protocol.js" */
import { card, isCard, monthOf, moveName, words } from "./cards.js";
import { $, all, make, paint, percent } from "./dom.js";
import { fit } from "./fitting.js";
import { inEnglish } from "./panels.js";
import { CAUSES, nameTag } from "./wording.js";

/**
 * @typedef {object} Marks
 * @property {Move[]} [moves] Their cards become buttons.
 * @property {Advice | null} [advice]
 * @property {number | null} [played]
 */

/** @typedef {(id: number) => HTMLElement} Face */

const felt = $("#felt");

/** @param {Layout} position @param {number} number */
function plate({ seats, stakes }, number) {
  const seat = seats[number];
  const near = seat.progress.filter((one) => one.points || (one.possible && one.have && one.have === one.need - 1));
  /** @type {(text: string, kind?: string) => HTMLElement} */
  const tag = (text, kind = "") => make("span", { class: `tag ${kind}` }, text);
  return make(
    "div",
    { class: "plate" },
    make("span", { class: "score" }, String(seat.score), make("span", { class: "unseen" }, " points")),
    make("span", { class: "name" }, nameTag(seat.name)),
    make("span", { class: "presence" }),
    seat.badges.map((text) => tag(text, "loud")),
    seat.notes.filter((text) => !stakes.some((stake) => stake.text === text)).map((text) => tag(text)),
    near
      .sort((a, b) => b.points - a.points)
      .map(({ name, points, have, need }) =>
        tag(`${inEnglish(name)} ${points ? `${points} pt` : `${have}/${need}`}`, points ? "spare made" : "spare"),
      ),
  );
}

/**
 * @param {string} name
 * @param {number} count
 * @param {HTMLElement[]} cards
 */
const pile = (name, count, cards) =>
  make(
    "div",
    { class: "pile", role: "group", "aria-label": name },
    make("span", {}, make("span", { class: name.endsWith("s") && "kind" }, `${name} `), String(count)),
    make("div", { class: "fanned" }, cards),
  );

/**
 * @param {Layout} position
 * @param {number} number
 * @param {(ids: number[]) => HTMLElement[]} faces
 */
function seatPanel(position, number, faces) {
  const { name, hand, hidden, piles } = position.seats[number];
  const isOwn = number === position.seat;
  const held = [...Array.from({ length: hidden }, () => card(null)), ...faces(hand)];
  const fans = piles.map((one) => pile(one.name, one.cards.length, faces(one.cards)));
  const inHand = isOwn
    ? make("div", { class: "hand spread", role: "group", "aria-label": "hand" }, held)
    : pile("hand", hand.length + hidden, held);
  inHand.dataset.hand = String(number);
  const side = position.sides < position.seats.length ? `side-${number % position.sides}` : "";
  const classes = `seat ${isOwn ? "near" : ""} ${side} ${number === position.player ? "to-move" : ""}`;
  return make(
    "section",
    { class: classes, "aria-label": name, "data-seat": number },
    plate(position, number),
    make("div", { class: "piles" }, !isOwn && inHand, fans),
    isOwn && inHand,
  );
}

/**
 * Cards to choose from come to the middle if they lie in a fan, where a finger could not pick one out.
 * @param {Layout} position
 */
function traysOf({ seats, seat: own, moves }) {
  const offered = new Set(moves.map(({ action }) => action));
  return seats
    .flatMap(({ name, hand, piles }, seat) =>
      [...(seat === own ? [] : [{ name: "hand", cards: hand }]), ...piles].map((place) => ({
        owner: name,
        place: place.name,
        cards: place.cards.filter((id) => offered.has(id)),
      })),
    )
    .filter(({ cards }) => cards.length);
}

/** @param {Layout} position @param {Marks} marks @returns {Face} */
function faceMaker({ field, seats, seat }, { moves = [], advice, played }) {
  const months = new Set((field ?? []).map(monthOf));
  const offered = moves.filter(({ action }) => isCard(action));
  const isFreePlay =
    offered.every(({ action }) => seats[seat].hand.includes(action)) && offered.length === seats[seat].hand.length;
  return (id) => {
    const move = offered.find(({ action }) => action === id);
    const element = move ? card(id, "button", { "aria-label": `${moveName(move)}: ${words(move.outcome)}` }) : card(id);
    element.classList.toggle("matches", Boolean(move) && isFreePlay && months.has(monthOf(id)));
    element.classList.toggle("choice", Boolean(move) && !isFreePlay);
    element.classList.toggle("played", id === played);
    const option = advice?.options.find(({ action }) => action === id);
    if (option)
      element.append(make("span", { class: id === advice?.best ? "chance best" : "chance" }, percent(option.chance)));
    return element;
  };
}

/** @param {Layout} position @param {Face} face @param {ReturnType<typeof traysOf>} trays */
function middle({ field, pending, stock, buried }, face, trays) {
  if (trays.length) {
    const groups = trays.map(({ owner, place, cards }) =>
      make(
        "div",
        { class: "tray", role: "group", "aria-label": `${owner}: ${place}` },
        make("span", {}, nameTag(owner), `: ${place}`),
        make("div", {}, cards.map(face)),
      ),
    );
    return make("div", { class: "middle" }, make("div", { class: "trays" }, groups));
  }
  const top = pending == null ? stock > 0 && card(null) : face(pending);
  const caption = pending == null ? `stock ${stock}${!field && buried.length ? ", ending in →" : ""}` : "to match";
  const lying = field ? field.toSorted((a, b) => a - b) : buried;
  return make(
    "div",
    { class: "middle" },
    make(
      "div",
      { class: pending == null ? "stock" : "stock pending" },
      make("div", { class: "spread" }, top),
      make("span", {}, caption),
    ),
    make(
      "div",
      { class: "spread field", role: "group", "aria-label": field ? "Field" : "Under the stock" },
      lying.map(face),
    ),
  );
}

/**
 * @param {Layout} position
 * @param {Marks} marks
 */
export function layOut(position, marks = {}) {
  const { seats, seat, field, pending, stock, buried, player, moves } = position;
  const isNew = paint(felt, [seats, seat, field, pending, stock, buried, player, moves, marks], () => {
    const [face, trays] = [faceMaker(position, marks), traysOf(position)];
    const lifted = trays.flatMap(({ cards }) => cards);
    /** @param {number[]} ids */
    const faces = (ids) => ids.filter((id) => !lifted.includes(id)).map(face);
    const others = seats.slice(1).map((_, step) => seatPanel(position, (seat + step + 1) % seats.length, faces));
    felt.dataset.middle = trays.length ? "trays" : field ? "field" : "stock";
    return [
      make("div", { class: "far-seats" }, others),
      middle(position, face, trays),
      seatPanel(position, seat, faces),
    ];
  });
  if (!isNew) return;
  drawPresence();
  fit();
}

/** @type {(string | null)[]} By seat: what to say of a person who is not playing it. */
let absences = [];

function drawPresence() {
  const drawn = all(".seat", felt).map((panel) => {
    const text = absences[Number(panel.dataset.seat)];
    return paint(all(".presence", panel)[0], [text], () => text && make("span", { class: "tag loud" }, text));
  });
  return drawn.some(Boolean);
}

/** @param {Presence | null} presence @param {string} agent */
export function markSeats(presence, agent) {
  absences = (presence?.stand_ins ?? []).map((reason, seat) =>
    reason
      ? `${reason === "away" ? reason : CAUSES[reason]}: ${agent} plays`
      : presence?.connected[seat]
        ? null
        : "away",
  );
  if (drawPresence()) fit();
}

/** @param {number | null | undefined} id Light the field cards of its month. */
export function lightUp(id) {
  for (const one of all(".field [data-card]", felt)) {
    one.classList.toggle("lit", id != null && monthOf(Number(one.dataset.card)) === monthOf(id));
  }
}
