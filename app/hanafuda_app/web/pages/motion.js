// Moving the cards on the felt from where they lay.

import { $, all, isCalm } from "./dom.js";

/** @typedef {{x: number, y: number, width: number, backs?: number}} Place */

/**
 * @typedef {object} Motion
 * @property {boolean} [dealt] Whether all cards come from the stock.
 * @property {Record<string, number | undefined>} [from] By card: the seat out of whose hidden hand it comes.
 * @property {number} [speed]
 */

const felt = $("#felt");

/**
 * In the felt's own plane, which its tilt does not change.
 * @param {HTMLElement} element
 * @returns {Place}
 */
function placeOf(element) {
  const place = { x: element.offsetWidth / 2, y: element.offsetHeight / 2, width: element.offsetWidth };
  /** @type {Element | null} */
  let part = element;
  for (; part instanceof HTMLElement && part !== felt; part = part.offsetParent) {
    place.x += part.offsetLeft;
    place.y += part.offsetTop;
  }
  return place;
}

function places() {
  const found = new Map(all("[data-card]", felt).map((one) => [one.dataset.card, placeOf(one)]));
  for (const hand of all("[data-hand]", felt)) {
    const backs = all(".card:not([data-card])", hand);
    found.set(`hand ${hand.dataset.hand}`, { ...placeOf(backs.at(-1) ?? hand), backs: backs.length });
  }
  return found;
}

/** @type {(element: HTMLElement, from: Place, flips: boolean, delay: number, duration: number) => unknown} */
const travel = (element, from, flips, delay, duration) => {
  const to = placeOf(element);
  const [x, y, scale] = [from.x - to.x, from.y - to.y, Math.min(from.width / (to.width || 1), 2.5)];
  if (!flips && Math.hypot(x, y) < 2 && Math.abs(scale - 1) < 0.02) return null;
  const lift = flips || Math.hypot(x, y) > 1.5 * to.width ? 30 + to.width / 2 : 1;
  /** @type {(left: number, height: number) => Keyframe} */
  const at = (left, height) => ({
    transform: `translate3d(${left * x}px, ${left * y}px, ${height}px) scale(${1 + left * (scale - 1)}) rotateY(${flips ? left * 180 : 0}deg)`,
  });
  const animation = element.animate([at(1, 1), at(0.5, lift), at(0, 1)], {
    duration,
    delay,
    easing: "ease-in-out",
    fill: "backwards",
  });
  return animation.finished.catch(() => {});
};

/**
 * @param {() => void} layOut What changes the felt.
 * @param {Motion} motion
 * @returns Once the cards have landed.
 */
export async function withMotion(layOut, { dealt = false, from = {}, speed = 1 } = {}) {
  if (isCalm()) return layOut();
  const before = places();
  layOut();
  const stock = { ...placeOf(all(".stock .spread", felt)[0] ?? $(".middle")), width: 60 };
  const cards = all(".card", felt).filter((one) => one.dataset.card || !one.closest(".stock"));
  /** @param {HTMLElement} element */
  const startOf = (element) => {
    const id = element.dataset.card;
    if (dealt) return stock;
    if (id != null) return before.get(id) ?? before.get(`hand ${from[id]}`) ?? stock;
    const hand = element.closest("[data-hand]");
    const backs = before.get(`hand ${hand?.getAttribute("data-hand")}`)?.backs ?? 0;
    return hand && all(".card", hand).indexOf(element) >= backs ? stock : null;
  };
  const moves = cards.map((element, index) => {
    const [start, id] = [startOf(element), element.dataset.card];
    const delay = dealt ? (index * 900) / cards.length / speed : 0;
    return start && travel(element, start, id != null && (dealt || !before.has(id)), delay, 430 / speed);
  });
  await Promise.all(moves);
}
