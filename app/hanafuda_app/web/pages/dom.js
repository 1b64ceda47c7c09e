// Making elements. Text always enters as text, so no name can become markup.

/** @typedef {Node | string | false | null | undefined | Children} Child */
/** @typedef {{length: number, [index: number]: Child}} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @param {string} selector Of an element that index.html has. */
export const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @type {(element: Element, ...children: Child[]) => void} */
export const fill = (element, ...children) => element.replaceChildren(...flat(children));

/** @type {(child: Child) => (Node | string)[]} */
const flat = (child) =>
  child instanceof Node || typeof child === "string" ? [child] : Array.from(child || []).flatMap(flat);

/** @type {<Made extends Element>(element: Made, attributes: Attributes, children: Child[]) => Made} */
const furnish = (element, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  fill(element, children);
  return element;
};

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[Tag]} */
export const make = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const shape = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(text: Child, onclick: (event: MouseEvent) => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const button = (text, onclick, attributes = {}) =>
  make("button", { type: "button", onclick, ...attributes }, text);

/**
 * What tells a control from the others, and stays the same when it is drawn again.
 * @param {Element | null} element
 */
export function keyOf(element) {
  const control = element?.closest("button, a, input, select");
  if (!(control instanceof HTMLElement)) return null;
  const { card, action } = control.dataset;
  return card ?? action ?? control.getAttribute("aria-label") ?? (control.id || control.textContent);
}

/** @type {WeakMap<Element, string>} */
const painted = new WeakMap();

/**
 * Fill an element, unless it already shows these inputs. A control in it that has the focus keeps it.
 * @param {Element} element
 * @param {unknown} inputs All that `content` depends on.
 * @param {() => Child} content
 * @returns Whether it was filled.
 */
export function paint(element, inputs, content) {
  const signature = JSON.stringify(inputs);
  if (painted.get(element) === signature) return false;
  const focused = element.contains(document.activeElement) ? keyOf(document.activeElement) : null;
  painted.set(element, signature);
  fill(element, content());
  if (focused)
    all("button, a, input", element)
      .find((one) => keyOf(one) === focused)
      ?.focus({ preventScroll: true });
  return true;
}

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(share: number, digits?: number) => string} */
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** @type {(number: number) => string} */
export const signed = (number) => (number > 0 ? `+${number}` : number < 0 ? `−${-number}` : "0");

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(ms: number) => Promise<void>} */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const isCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const box = /** @type {HTMLDialogElement} */ ($("#dialog"));

/** @returns {Promise<unknown>} */
export const dialogClosed = () =>
  new Promise((resolve) => (box.open ? box.addEventListener("close", resolve, { once: true }) : resolve(null)));

/**
 * @param {string} title
 * @param {Child} content
 * @param {string[]} buttons The first has the focus, so it should be the harmless one.
 * @returns The button that closed it; Escape gives "".
 */
export async function dialog(title, content, buttons = ["Close"]) {
  const [main, ...others] = buttons.map((text, index) =>
    button(text, () => box.close(text), { class: !index && "main" }),
  );
  const body = make("div", { class: "body", tabindex: 0, role: "group", "aria-label": title }, content);
  fill(box, make("h2", { id: "dialog-title" }, title), body, make("div", { class: "buttons" }, main, others));
  box.returnValue = "";
  if (!box.open) box.showModal();
  (all(".draws button", box)[0] ?? main).focus({ preventScroll: true });
  await dialogClosed();
  return box.returnValue;
}
