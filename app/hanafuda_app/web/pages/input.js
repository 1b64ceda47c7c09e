// The mouse, the finger and the keyboard, on every page.

import { all, box, keyOf } from "./dom.js";
import { state } from "./state.js";

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 30;
/** @type {Record<string, number>} */
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** The moves that can be chosen, in the order of the arrow keys. */
export const choices = () => all(box.open ? "#dialog .draws button" : "#felt button, #actions :is(button, a)");

/** @type {{key: string | null, at: number, x: number, y: number} | null} */
let firstClick = null;

/**
 * A double click's second half must not press whatever the first has brought under the pointer.
 * @param {MouseEvent} event
 */
function dropStrayClick(event) {
  if (!event.detail || !(event.target instanceof Element)) return; // a key, or a label passing it on
  const click = { key: keyOf(event.target), at: event.timeStamp, x: event.clientX, y: event.clientY };
  const isSecondTap =
    firstClick &&
    state.pointer === "touch" &&
    click.at - firstClick.at < DOUBLE_TAP_MS &&
    Math.hypot(click.x - firstClick.x, click.y - firstClick.y) < DOUBLE_TAP_PX;
  if ((event.detail > 1 || isSecondTap) && firstClick?.key && click.key !== firstClick.key) {
    event.preventDefault();
    event.stopPropagation();
  } else firstClick = click;
}

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const [step, found] = [ARROWS[event.key], choices()];
  const hasOwnUse = document.activeElement?.matches("input, select, #log");
  if (!step || !found.length || hasOwnUse || event.altKey || event.metaKey || state.page !== "table") return;
  event.preventDefault();
  const place = found.findIndex((one) => one.matches(":focus"));
  found.at(place < 0 ? Math.min(step, 0) : (place + step) % found.length)?.focus();
}

export function listen() {
  addEventListener("pointerdown", ({ pointerType }) => Object.assign(state, { pointer: pointerType }), true);
  addEventListener("click", dropStrayClick, true);
  addEventListener("keydown", (event) => {
    state.pointer = "keyboard";
    if (event.repeat && event.key === "Enter") event.preventDefault(); // it would play on
    moveFocus(event);
  });
}
