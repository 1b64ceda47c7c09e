// Cards as elements and as words.

/** @import { Attributes } from "./dom.js" */
/** @import { Phrase } from "./protocol.js" */
import { capital, make } from "./dom.js";
import { offer, request } from "./server.js";

/** @type {(action: number) => boolean} */
export const isCard = (action) => action < offer.cards.length;

/** @type {(id: number) => number} */
export const monthOf = (id) => id >> 2;

/** @type {string[]} The faces, and then the back. */
let art = [];

/** All at once, so that no card is blank as it turns, or while the line is down. */
export async function fetchArt() {
  const names = [...offer.cards.map(({ id }) => String(id).padStart(2, "0")), "back"];
  art = await Promise.all(names.map(async (name) => URL.createObjectURL(await request(`/art/${name}.svg`))));
}

/** @param {number} id Its name within its month. */
export function shortName(id) {
  const { name, plant, kind, ribbon } = offer.cards[id];
  return ribbon ? `${ribbon} ribbon` : name.startsWith(plant) ? kind : name;
}

/** @type {(id: number) => string} */
export const cardName = (id) => `${offer.cards[id].month} ${shortName(id)}`;

/** @type {(move: {action: number, name: string}) => string} */
export const moveName = ({ action, name }) => (isCard(action) ? cardName(action) : capital(name));

/**
 * @param {number | null} id Null for one that is face down.
 * @param {"div" | "button"} tag
 * @param {Attributes} attributes
 */
export function card(id, tag = "div", attributes = {}) {
  const picture = (which = -1) => make("img", { src: art.at(which), alt: "", draggable: "false" });
  if (id == null) return make(tag, { class: "card", "aria-hidden": tag === "div", ...attributes }, picture());
  const name = cardName(id);
  const named = { class: "card", "data-card": id, role: tag === "div" && "img", "aria-label": name, title: name };
  const label = make("span", { class: "month", "aria-hidden": true }, offer.cards[id].month.slice(0, 3));
  return make(tag, { ...named, ...attributes }, picture(id), picture(), label);
}

/** @param {number} id */
export const mini = (id) => make("img", { class: "mini", src: art[id], alt: cardName(id), title: cardName(id) });

/** @param {Phrase} phrase */
export const words = (phrase) => phrase.map((part) => (typeof part === "string" ? part : cardName(part))).join("");

/** @param {Phrase} phrase */
export const pictures = (phrase) => phrase.map((part) => (typeof part === "string" ? part : mini(part)));

/** @param {Phrase} phrase With both a picture and a name for each card. */
export const illustrated = (phrase) =>
  phrase.map((part) =>
    typeof part === "string"
      ? part
      : make("span", { class: "named" }, make("img", { class: "mini", src: art[part], alt: "" }), cardName(part)),
  );
