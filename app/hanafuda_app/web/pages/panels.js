// What stands around the felt: progress toward each yaku, the log, and what has just happened.

/** @import { Child } from "./dom.js" */
/** @import { Happenings, Layout, Phrase, Progress, Seated } from "./protocol.js" */
import { illustrated, mini, pictures, words } from "./cards.js";
import { $, capital, fill, make, paint } from "./dom.js";
import { offer } from "./server.js";
import { state } from "./state.js";
import { nameTag } from "./wording.js";

/** @param {string} yaku */
export function inEnglish(yaku) {
  const seated = state.table?.seated;
  const book = seated && (seated.rulebook ?? offer.games[seated.settings.game].presets[seated.settings.rules]);
  return book && Object.hasOwn(book.english, yaku) ? book.english[yaku] : yaku.replaceAll("-", " ");
}

/** @param {Progress} progress */
function cell({ points, possible, have, need }) {
  if (points) return make("td", { class: "number made" }, `${points} pt`);
  if (!possible) return make("td", { class: "number far", "aria-label": "out of reach" }, "–");
  return make("td", { class: `number ${!have ? "far" : have === need - 1 ? "near" : ""}` }, `${have}/${need}`);
}

/** @param {Layout} position @param {Seated} seated */
export function drawProgress(position, { settings }) {
  const seats = [...position.seats.slice(position.seat), ...position.seats.slice(0, position.seat)];
  /** @param {string} name */
  const short = (name) => (seats.length > 2 && name.includes("#") ? name.slice(name.lastIndexOf("#")) : name);
  paint(
    $("#progress"),
    seats.map(({ name, progress }) => [name, progress]),
    () => {
      const heads = seats.map(({ name }) => make("th", { class: "number", scope: "col", title: name }, short(name)));
      const rows = seats[0].progress.map(({ name }, row) =>
        make(
          "tr",
          {},
          make("th", { scope: "row", title: name }, inEnglish(name)),
          seats.map((seat) => cell(seat.progress[row])),
        ),
      );
      const head = make("tr", {}, make("th", {}, capital(offer.games[settings.game].guide_name)), heads);
      const legend = make("caption", { class: "faint" }, "2/3: two of the three cards. A dash: out of reach.");
      return rows.length > 0 && make("table", {}, legend, make("thead", {}, head), make("tbody", {}, rows));
    },
  );
}

/** @type {Phrase[]} */
let spoken = [];

/** @param {Phrase[]} lines */
export function drawLog(lines) {
  const log = $("#log");
  const entries = () => lines.map((line) => make("p", {}, illustrated(line)));
  if (paint(log, [lines, log.offsetParent == null], entries)) log.scrollTop = log.scrollHeight;
  if (!lines.some((line) => spoken.includes(line))) fill($("#spoken"));
  const news = lines.filter((line) => !spoken.includes(line)).slice(-12);
  spoken = lines;
  $("#spoken").append(...news.map((line) => make("p", {}, words(line))));
  while ($("#spoken").children.length > 24) $("#spoken").firstChild?.remove();
}

/** @param {Phrase[]} announcements */
export function drawAnnouncements(announcements) {
  const latest = announcements.slice(-3);
  paint($("#announcements"), latest, () => latest.map((line) => make("p", {}, pictures(line))));
}

/**
 * For each turn, who took it and the cards that it moved; and then the special events.
 * @param {Happenings} recent
 * @param {Layout} position
 */
function inBrief({ events, lines, special }, { seats }) {
  /** @type {{seat: number, cards: Set<number>}[]} */
  const turns = [];
  for (const { seat, cards } of events.filter((one) => one.seat >= 0 && one.cards.length && one.kind !== "deal")) {
    if (turns.at(-1)?.seat !== seat) turns.push({ seat, cards: new Set() });
    for (const id of cards) turns.at(-1)?.cards.add(id);
  }
  return [
    turns.map(({ seat, cards }) => [
      make("span", { class: "turn" }, nameTag(seats[seat].name), [...cards].map(mini)),
      " ",
    ]),
    lines.map((line, index) => special[index] && [make("b", {}, pictures(line)), " "]),
  ];
}

/** @type {(recent: Happenings, how: (line: Phrase) => Child) => Child} */
export const told = ({ lines, special }, how) =>
  lines.map((line, index) => [make(special[index] ? "b" : "span", {}, how(line)), " "]);

/**
 * At the greatest length that fits. The shortest takes room from the felt if it must, and then scrolls.
 * @param {Happenings} recent
 * @param {Layout} position
 */
export function drawRecent(recent, position) {
  const [element, talk] = [$("#recent"), $("#talk")];
  const room = [element.clientWidth, element.clientHeight, $("#status").offsetHeight];
  if (!element.offsetParent || !paint(element, [recent, room], () => told(recent, illustrated))) return;
  const excess = () => element.scrollHeight - element.clientHeight;
  element.classList.remove("small");
  talk.style.minHeight = "";
  if (excess()) fill(element, told(recent, pictures));
  if (excess()) element.classList.add("small");
  if (excess()) fill(element, inBrief(recent, position));
  if (excess()) talk.style.minHeight = `min(30dvh, ${talk.offsetHeight + excess() + 1}px)`;
}
