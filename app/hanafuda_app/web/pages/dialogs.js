// The dialogs of a match: the draw for first dealer, a round's score, another seat's cards, and advice.

/** @import { Child } from "./dom.js" */
/** @import { Account, Advice, Happenings, Layout, Position, Seat } from "./protocol.js" */
import { card, illustrated, isCard, mini, moveName, pictures } from "./cards.js";
import { $, capital, counted, dialog, fill, isCalm, make, pause, percent, signed } from "./dom.js";
import { told } from "./panels.js";
import { resultOf } from "./wording.js";

/** @param {HTMLElement} place @param {number} id @param {string} name */
async function turnOver(place, id, name) {
  const face = card(id);
  fill(place, face, make("figcaption", {}, name));
  if (isCalm()) return;
  await face.animate([{ transform: "rotateY(180deg)" }, { transform: "none" }], 500).finished.catch(() => {});
  await pause(200);
}

/**
 * Whichever card is picked turns out to be the one that the server drew: all are equally likely.
 * @param {Layout} position
 */
export async function drawForDealer({ seats, seat, opening }) {
  if (!opening?.draws.length) return;
  const { draws, choices, lines } = opening;
  const places = Array.from({ length: choices || draws.length }, () => make("figure", {}, card(null)));
  const story = make(
    "div",
    { "aria-live": "polite" },
    choices ? "Pick a card. The earlier month deals." : "Everybody draws a card.",
  );
  /** @param {HTMLElement} [picked] */
  const reveal = async (picked) => {
    const left = places.filter((place) => place !== picked);
    for (const place of places) fill(place, card(null));
    $("#dialog .main").focus();
    for (const draw of picked ? draws.toSorted((a, b) => Number(b.seat === seat) - Number(a.seat === seat)) : draws) {
      const index = picked ? Math.floor(Math.random() * left.length) : 0;
      await turnOver(
        picked && draw.seat === seat ? picked : left.splice(index, 1)[0],
        draw.card,
        seats[draw.seat].name,
      );
    }
    fill(
      story,
      lines.map((line) => make("p", {}, illustrated(line))),
    );
  };
  for (const [index, place] of choices ? places.entries() : []) {
    fill(place, card(null, "button", { "aria-label": `Face-down card ${index + 1}`, onclick: () => reveal(place) }));
  }
  const over = dialog(
    "Who begins?",
    [make("div", { class: places.length > 6 ? "draws" : "draws few" }, places), story],
    ["Deal"],
  );
  if (!choices) reveal();
  await over;
}

/** @type {(name: Child, amount: string, kind?: string) => HTMLElement} */
const row = (name, amount, kind) =>
  make("tr", { class: kind }, make("th", { scope: "row" }, name), make("td", { class: "number" }, amount));

/** @param {Account} account */
function sum({ name, lines, points }) {
  const terms = lines.map(({ reason, cards, points }) =>
    row([capital(reason), cards.length > 0 && make("div", {}, cards.map(mini))], signed(points)),
  );
  const total = row("This round", `${signed(points)} ${Math.abs(points) === 1 ? "point" : "points"}`, "total");
  return make("table", { class: "sum" }, make("caption", {}, make("bdi", {}, name)), terms, total);
}

/**
 * Of a round, of the match, or of both.
 * @param {Position} position
 * @param {Happenings} recent
 */
export function showEnd({ scoring, ending, seats, sides, round }, recent) {
  const accounts = scoring?.accounts.filter(({ lines }) => lines.length).toSorted((a, b) => b.points - a.points);
  const totals = seats
    .toSorted((a, b) => b.score - a.score)
    .map(({ name, score }) => row(name, counted(score, "point").replace("-", "−")));
  const content = [
    scoring && [
      make("p", { class: "faint last-moves" }, told(recent, pictures)),
      make("p", {}, scoring.cause, !accounts?.length && ` ${scoring.result}`),
      accounts?.map(sum),
    ],
    make("table", { class: "scores" }, make("caption", {}, ending ? "Final scores" : "Scores so far"), totals),
  ];
  if (!ending) return dialog(`End of round ${round + 1}`, content, ["Next round"]);
  return dialog(
    resultOf(
      ending,
      seats.map(({ name }) => name),
      sides,
    ),
    content,
  );
}

/** @param {Seat} seat Its cards at a size that a small table has no room for. */
export function showSeat({ name, score, notes, badges, hand, hidden, piles }) {
  const rows = [{ name: `in hand, with ${hidden} hidden`, cards: hand }, ...piles].map((pile) => [
    make("p", { class: "faint" }, capital(pile.name)),
    make(
      "div",
      { class: "draws" },
      pile.cards.map((id) => card(id)),
    ),
  ]);
  dialog(name, [make("p", {}, [`Score ${score}`, ...notes, ...badges].join(", ")), rows]);
}

/** @param {Layout} position @param {Advice} advice */
export function showAdvice({ moves }, { options, best, agent }) {
  const rows = options
    .toSorted((a, b) => b.chance - a.chance)
    .map(({ action, chance, preference }) =>
      make(
        "tr",
        { class: action === best && "best" },
        make(
          "th",
          { scope: "row" },
          isCard(action) ? illustrated([action]) : moves.filter((move) => move.action === action).map(moveName),
        ),
        make("td", { class: "number" }, percent(chance, 1)),
        make("td", {}, make("meter", { value: preference, "aria-hidden": true })),
        make("td", { class: "number" }, percent(preference)),
      ),
    );
  const heads = [
    make("th", {}, "Move"),
    make("th", { class: "number" }, "You win"),
    make("th", { colspan: 2, class: "number" }, "Preference"),
  ];
  const legend = `The move in gold is the best, judged by master, the strongest bot, from what you can see. Moves within a point of it are about as good. The preference is a second opinion: how often ${agent}, which does not look ahead, would make the move.`;
  dialog("Hint", [
    make("table", {}, make("tr", { class: "faint" }, heads), rows),
    make("p", { class: "faint" }, legend),
  ]);
}
