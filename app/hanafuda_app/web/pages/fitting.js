// Sizing the cards on the felt to the room that there is.

import { $, all } from "./dom.js";

const RATIO = 196 / 120;
const SMALLEST = 10;
const felt = $("#felt");

/** @type {(element: HTMLElement, name: string, value: number) => void} */
const px = (element, name, value) => element.style.setProperty(name, `${value}px`);

function shareRows() {
  const far = $(".far-seats");
  const count = far.children.length;
  const most = Math.max(1, Math.floor(felt.clientWidth / (felt.clientWidth < 500 ? 140 : 190)));
  const isStacked = felt.clientWidth < 500 && felt.clientHeight > felt.clientWidth && count < 3;
  const rows = isStacked ? count : Math.ceil(count / Math.min(most, 3));
  const middle = { trays: 60, field: 36, stock: 14 }[felt.dataset.middle ?? "field"];
  far.style.setProperty("--columns", String(Math.ceil(count / rows)));
  const shares = [6 + 15 * rows, middle, 40];
  felt.style.setProperty("--rows", shares.map((share) => `minmax(min-content, ${share}fr)`).join(" "));
}

/** The tags that the side panel repeats are shown only where they cost no room. */
function fitTags() {
  const spare = all(".spare", felt);
  for (const tag of spare) tag.hidden = true;
  const heights = spare.map((tag) => tag.parentElement?.offsetHeight ?? 0);
  for (const tag of spare) tag.hidden = false;
  const bottoms = spare.map((tag) => tag.offsetTop + tag.offsetHeight);
  for (const [index, tag] of spare.entries()) tag.hidden = bottoms[index] > heights[index];
}

/** @param {HTMLElement} zone */
const roomIn = (zone) =>
  zone.clientWidth - Number.parseFloat(getComputedStyle(zone).columnGap) * (zone.children.length - 1);

/** @param {HTMLElement} zone */
const captionsIn = (zone) => all(".pile", zone).map((pile) => pile.offsetWidth + 1);

/** @param {HTMLElement[]} zones Where the piles' names would crowd out their cards, only the counts stay. */
function fitCaptions(zones) {
  for (const zone of zones) zone.classList.remove("tight");
  const tight = zones.filter((zone) => captionsIn(zone).reduce((sum, width) => sum + width, 0) > 0.8 * roomIn(zone));
  for (const zone of tight) zone.classList.add("tight");
}

/** @param {HTMLElement} zone Cards side by side in rows, as large as the space allows. */
function spreadSize(zone) {
  const count = zone.children.length || 1;
  const gap = zone.clientWidth < 400 ? 5 : 10;
  let best = { width: 0, columns: 1, gap };
  for (let rows = 1; rows <= count; rows++) {
    const columns = Math.ceil(count / rows);
    const across = (zone.clientWidth + gap) / columns - gap;
    const width = Math.floor(Math.min(104, across, ((zone.clientHeight + gap) / rows - gap) / RATIO));
    if (width > best.width * 1.1) best = { width, columns, gap };
  }
  return best;
}

/** @param {HTMLElement} zone Fans of one size of card, closed up as far as they must be to share a width. */
function fanSize(zone) {
  const [room, least, fans] = [roomIn(zone), captionsIn(zone), all(".fanned", zone)];
  const backs = fans.map((fan) => all(".card:not([data-card])", fan).length);
  let width = Math.max(SMALLEST, Math.min(64, Math.floor((fans[0]?.clientHeight ?? 0) / RATIO)));
  let step = 1.05;
  // A card that lies on a back covers all of it but 0.15, as in table.css.
  const needed = () =>
    fans.reduce((sum, { children }, index) => {
      const covered = Math.min(backs[index], Math.max(0, children.length - 1));
      return sum + Math.max(least[index], 8 + width * (1 + 0.15 * covered + step * (children.length - 1 - covered)));
    }, 0);
  while (needed() > room && step > 0.3) step -= 0.05;
  while (needed() > room && width > SMALLEST) width -= 1;
  while (needed() > room && step > 0.1) step -= 0.05;
  return { width, step };
}

/** @param {HTMLElement} zone */
function fitTrays(zone) {
  let width = SMALLEST;
  for (let step = 32; step >= 1; step /= 2) {
    px(zone, "--card", width + step);
    if (zone.scrollHeight <= zone.clientHeight) width += step;
  }
  px(zone, "--card", width);
}

/** Every zone is measured without its cards, which would otherwise hold it open. */
export function fit() {
  if (!felt.children.length || !felt.clientWidth) return;
  const [spreads, fans] = [all(".spread", felt), all(".piles", felt)];
  for (const zone of [...spreads, ...fans]) zone.removeAttribute("style");
  shareRows();
  fitTags();
  fitCaptions(fans);
  const [spreadSizes, fanSizes] = [spreads.map(spreadSize), fans.map(fanSize)];
  for (const [index, { width, columns, gap }] of spreadSizes.entries()) {
    px(spreads[index], "--card", width);
    px(spreads[index], "--gap", gap);
    spreads[index].style.setProperty("--columns", String(columns));
  }
  for (const [index, { width, step }] of fanSizes.entries()) {
    px(fans[index], "--card", width);
    px(fans[index], "--step", width * step);
  }
  all(".trays", felt).forEach(fitTrays);
}

new ResizeObserver(fit).observe(felt);
