// Drawing the review of a finished match: a step, the graph of the chance of winning, and the summary.

/** @import { Child } from "./dom.js" */
/** @import { Advice, Step } from "./protocol.js" */
/** @import { Review, Table } from "./state.js" */
import { moveName } from "./cards.js";
import { $, all, box, button, counted, dialog, make, paint, percent, shape, signed } from "./dom.js";
import { layOut } from "./felt.js";
import { withMotion } from "./motion.js";
import { change } from "./state.js";
import { reviewStep, startReview } from "./table.js";

const NOISE = 0.5; // percentage points, as in the terminal's review
const COSTLIEST = 3;

const slider = /** @type {HTMLInputElement} */ ($("#graph input"));
slider.addEventListener("input", () => reviewStep(slider.valueAsNumber));

/** @type {(advice: Advice, action: number | null) => number} */
const chanceOf = ({ options }, action) => options.find((one) => one.action === action)?.chance ?? 0;

/** @type {(advice: Advice, action: number | null) => number} In percentage points. */
const costOf = (advice, action) => 100 * (chanceOf(advice, advice.best) - chanceOf(advice, action));

/** @param {Review} review The moves that have been judged so far. */
const judged = ({ outline, advice }) =>
  outline.flatMap(({ round, played, name }, step) =>
    played != null && advice[step]
      ? {
          step,
          round,
          name: moveName({ action: played, name: name ?? "" }),
          forced: advice[step].forced,
          chance: chanceOf(advice[step], played),
          cost: costOf(advice[step], played),
        }
      : [],
  );

/** @param {Review} review */
const costliest = (review) =>
  judged(review)
    .filter(({ cost }) => cost >= NOISE)
    .sort((a, b) => b.cost - a.cost)
    .slice(0, COSTLIEST);

/** @param {Review} review The step at which each round begins. */
const roundStarts = ({ outline }) =>
  outline.flatMap(({ round }, step) => (outline[step - 1]?.round === round ? [] : step));

/** @param {Review} review */
function graph(review) {
  const last = Math.max(1, review.outline.length - 1);
  /** @type {(step: number, chance: number) => string} */
  const at = (step, chance) => `${(100 * step) / last},${100 - 100 * chance}`;
  const points = judged(review).map(({ step, chance }) => at(step, chance));
  if (review.luck) points.push(at(last, review.luck.result));
  /** @type {(kind: string, parts: string[]) => SVGElement} */
  const path = (kind, parts) => shape("path", { class: kind, d: parts.join("") });
  return shape(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    path("grid", ["M0,50H100", ...roundStarts(review).map((step) => `M${at(step, 1)}V100`)]),
    shape("polyline", { class: "chance", points: points.join(" ") }),
    path(
      "costly",
      costliest(review).map(({ step, chance }) => `M${at(step, chance)}h0`),
    ),
    path("cursor", [`M${at(review.wanted, 1)}V100`]),
  );
}

/** @param {Step} step @param {Advice | undefined} advice @returns {Child} */
function verdict({ played, moves, scoring, seats, seat }, advice) {
  if (played == null) return scoring ? `${scoring.cause} ${scoring.result}` : "The match ended here.";
  /** @param {number} action */
  const named = (action) => make("b", {}, moves.filter((move) => move.action === action).map(moveName));
  const chose = [make("bdi", {}, seats[seat].name), " chose ", named(played)];
  if (!advice) return [chose, "…"];
  const cost = costOf(advice, played);
  const better = cost >= NOISE && [named(advice.best), ` was ${cost.toFixed(1)} percentage points better.`];
  const remark = advice.forced ? "It was forced." : cost ? better : "The master agrees.";
  return [chose, `, for a chance of winning of ${percent(chanceOf(advice, played))}. `, remark];
}

/** @param {Review} review @returns {Child} */
function luckInWords({ luck }) {
  if (!luck)
    return luck === null ? "Luck is worked out only for a match that was played to its end." : "Working it out…";
  /** @param {number[]} parts */
  const points = (parts) => Math.round(100 * parts.reduce((sum, part) => sum + part, 0));
  const [deals, draws, result] = [points(luck.deals), points(luck.draws), points([luck.result])];
  return [
    `The cards were worth ${signed(deals + draws)} percentage points of the chance of winning: the deals ${signed(deals)}, and the cards drawn later ${signed(draws)}. `,
    `With even luck, this play would win roughly ${Math.min(100, Math.max(0, result - deals - draws))}% of the time. One match says little, though.`,
  ];
}

/** @param {Table} table @param {Review} review */
function summary(table, review) {
  /** @type {(text: Child, step: number) => HTMLElement} */
  const jump = (text, step) =>
    button(text, () => {
      box.close();
      reviewStep(step);
    });
  const choices = judged(review).filter(({ forced }) => !forced);
  const errors = choices.filter(({ cost }) => cost >= NOISE);
  const lost = errors.reduce((sum, { cost }) => sum + cost, 0).toFixed(1);
  const seats = (table.shown?.seats ?? []).map(({ name }, seat) =>
    button(make("bdi", {}, name), () => startReview(table, seat), { "aria-pressed": String(seat === review.seat) }),
  );
  return [
    make("div", { class: "buttons", role: "group", "aria-label": "Whose moves" }, seats),
    make("h3", {}, "Errors"),
    make(
      "p",
      {},
      `Of ${counted(choices.length, "move")} that had an alternative, ${errors.length} lowered the chance of winning by ${NOISE} percentage points or more, and by ${lost} in all.${errors.length ? " The costliest:" : ""}`,
      review.luck === undefined && " The master is still judging…",
    ),
    make(
      "div",
      { class: "buttons" },
      costliest(review).map(({ round, name, cost, step }) =>
        jump(`Round ${round + 1}, ${name}: −${cost.toFixed(1)}`, step),
      ),
    ),
    make("h3", {}, "Luck"),
    make("p", {}, luckInWords(review)),
    make("h3", {}, "Go to a round"),
    make(
      "div",
      { class: "buttons" },
      roundStarts(review).map((step) => jump(`Round ${review.outline[step].round + 1}`, step)),
    ),
  ];
}

/** @param {Table} table They are made once, so that none shifts or is replaced under the pointer. */
export function reviewButtons(table) {
  /** @param {number} steps */
  const go = (steps) => reviewStep((table.review?.wanted ?? 0) + steps);
  const showSummary = () => {
    dialog("Summary", make("div", { id: "summary" }));
    change(table);
  };
  return [
    button("Back", () => go(-1)),
    button("Next", () => go(1), { class: "main" }),
    button("Summary", showSummary),
    button("Done", () => change(table, { review: null })),
  ];
}

/** @type {Step | null} */
let laidOut = null;

/** @param {Table} table @param {Review} review */
export function drawReview(table, review) {
  const { step, wanted, outline, seat, luck } = review;
  const known = [table.id, seat, outline.length, Object.keys(review.advice).length, luck === undefined];
  paint($("#graph div"), [known, wanted], () => graph(review));
  for (const open of all("#summary")) paint(open, known, () => summary(table, review));
  if (!step) return paint($("#status"), "review", () => "Fetching the review…");
  const advice = review.advice[step.step];
  slider.max = String(step.steps - 1);
  slider.value = String(wanted);
  const [back, next] = all("#actions button");
  back.ariaDisabled = String(wanted === 0);
  next.ariaDisabled = String(wanted === step.steps - 1);
  paint($("#status"), [table.id, seat, step.step, advice], () => [
    make("span", { class: "faint" }, `${step.step + 1} of ${step.steps}: `),
    verdict(step, advice),
  ]);
  const lay = () => layOut(step, { advice, played: step.played });
  if (step === laidOut) lay();
  else withMotion(lay);
  laidOut = step;
}
