// Drawing a match: its header, the moves on offer and the felt.

/** @import { Child } from "./dom.js" */
/** @import { Layout, Move, Position, Seated } from "./protocol.js" */
/** @import { Table } from "./state.js" */
import { illustrated, isCard, moveName, pictures } from "./cards.js";
import { showAdvice, showSeat } from "./dialogs.js";
import { $, all, box, button, capital, dialog, make, paint } from "./dom.js";
import { layOut, lightUp, markSeats } from "./felt.js";
import { choices } from "./input.js";
import { drawAnnouncements, drawLog, drawProgress, drawRecent } from "./panels.js";
import { drawReview, reviewButtons } from "./review.js";
import { showRules } from "./rules.js";
import { asSeat, attempt, offer, request } from "./server.js";
import { change, state } from "./state.js";
import { ask, canGoOnWithout, isPlaying, isSpectator, startReview, step } from "./table.js";
import { agentName, nameTag, resultOf } from "./wording.js";

const HURRY_SECONDS = 10;

/** @type {(table: Table) => Move[]} */
const movesOnOffer = (table) => {
  const isSent = ["move", "undo"].includes(table.asked?.request.type ?? "");
  return table.isActing || isSent || table.review || !isPlaying(table) ? [] : (table.shown?.moves ?? []);
};

/** @param {Table} table @param {Seated} seated @param {Layout} position */
function drawHeader(table, { hints, names, company, settings }, { title, stakes, seats }) {
  const { latest, shown, isActing, isSideOpen, review } = table;
  const left = latest?.clock == null ? null : Math.max(0, Math.ceil(latest.clock - (Date.now() - latest.at) / 1000));
  const texts = stakes.map(({ text, seat }) => [seat == null ? null : seats[seat].name, text]);
  paint($("#title"), title, () => title);
  paint($("#stakes"), texts, () =>
    texts.map(([name, text]) => make("span", { class: "tag loud" }, name && [nameTag(name), ": "], text)),
  );
  const mover = latest?.player == null ? "" : latest.player === latest.seat ? "You" : names[latest.player];
  paint($("#clock"), [left, mover], () => left != null && [make("bdi", {}, mover), `: ${left} s`]);
  $("#clock").classList.toggle("loud", left != null && left <= HURRY_SECONDS);
  $("#hint").hidden = !hints || Boolean(latest?.ending);
  $("#hint").ariaDisabled = String(isActing || !shown?.moves.length || table.asked != null);
  $("#resign").hidden = !isPlaying(table) || company === "lesson";
  $("#details").textContent = seats[0].progress.length ? capital(offer.games[settings.game].guide_name) : "Log";
  $("#details").ariaExpanded = String(isSideOpen);
  $("#match").classList.toggle("side-open", isSideOpen);
  $("#match").classList.toggle("reviewing", review != null);
}

/** @param {Table} table @param {Seated} seated */
function drawAbsence(table, { names, settings }) {
  const seat = names.findIndex((_, one) => canGoOnWithout(table, one));
  const agent = agentName(settings.opponent);
  paint(
    $("#absence"),
    [seat, names, agent],
    () =>
      seat >= 0 && [
        make("p", {}, make("bdi", {}, names[seat]), " is away."),
        button(`Let ${agent} play`, () => ask({ type: "replace", seat })),
        button("End the match", () => ask({ type: "end", seat })),
      ],
  );
}

/** @param {Table} table @param {Position} position @returns {Child} */
function status(table, { ending, seats, sides, player, seat, task, moves }) {
  const { asked, isActing, isLive, isRematchOffered } = table;
  const previewed = moves.find(({ action }) => action === table.previewed);
  if (asked && !isLive) return "That will be sent as soon as the line is back.";
  if (asked?.request.type === "hint") return "The master is thinking…";
  if (previewed) {
    const again = state.pointer === "touch" && make("span", { class: "faint" }, " Tap it again to confirm.");
    return [make("b", {}, moveName(previewed)), ": ", illustrated(previewed.outcome), ".", again];
  }
  const names = seats.map(({ name }) => name);
  if (ending) return make("b", {}, `${resultOf(ending, names, sides)}.`, isRematchOffered && " A rematch is on offer.");
  if (isActing || player == null) return "";
  return make("b", {}, player === seat && isPlaying(table) ? capital(task ?? "") : `${names[player]} to ${task}`);
}

/** @param {Table} table @param {Seated} seated */
async function download({ id, token }, { settings }) {
  const href = URL.createObjectURL(await request(`/api/tables/${id}/record`, asSeat(token)));
  make("a", { href, download: `${settings.game}-match.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Table} table @param {Seated} seated */
function endingButtons(table, seated) {
  const home = make("a", { class: "button", href: "#" }, seated.company === "lesson" ? "Play a match" : "New table");
  if (seated.company === "lesson") return home;
  const rematch = { class: table.isRematchOffered && "main" };
  return [
    button("Review", () => startReview(table, seated.seat), { class: !table.isRematchOffered && "main" }),
    seated.company !== "record" && button("Rematch", () => ask({ type: "rematch" }), rematch),
    button("Download", () => attempt(() => download(table, seated))),
    home,
  ];
}

/** @param {Table} table @param {Seated} seated @param {Position} position */
function drawActions(table, seated, { ending, undo, number }) {
  const actions = $("#actions");
  if (table.review) return paint(actions, [table.id, "review"], () => reviewButtons(table));
  if (ending && !table.isActing) {
    return paint(actions, [table.id, "ending", table.isRematchOffered], () => endingButtons(table, seated));
  }
  if (isSpectator(table) && !ending) {
    const toggle = () => {
      change(table, { isPaused: !table.isPaused });
      if (!table.isPaused) step(table);
    };
    const pause = button(table.isPaused ? "Go on" : "Pause", toggle, { id: "pause" });
    const next = button("Next move", () => step(table), { disabled: !table.isPaused });
    return paint(actions, [table.id, table.isPaused], () => [pause, next]);
  }
  const moves = movesOnOffer(table);
  const others = moves.filter(({ action }) => !isCard(action));
  const mayUndo = undo && moves.length > 0;
  paint(actions, [others, mayUndo && number], () => [
    others.map((move) =>
      make("button", { "data-action": move.action }, moveName(move), make("small", {}, pictures(move.outcome))),
    ),
    mayUndo && button("Undo", () => ask({ type: "undo", number })),
  ]);
}

/** @param {Table} table @param {Position} position */
function drawFelt(table, position) {
  const moves = movesOnOffer(table);
  const hint = table.hint?.number === position.number && position.moves.length ? table.hint : null;
  if (!table.isActing) layOut(position, { moves, advice: hint });
  const previewed = moves.find(({ action }) => action === table.previewed && isCard(action))?.action;
  if (!table.isActing) lightUp(position.field && position.pending == null ? previewed : null);
  for (const one of all("#felt button")) {
    one.classList.toggle("chosen", state.pointer === "touch" && one.dataset.card === String(previewed));
  }
  // The card that was played had the focus. A call is never given it, where a stray Enter would make it.
  if (moves.length && state.pointer === "keyboard" && !box.open && document.activeElement === document.body) {
    (choices().find((one) => one.dataset.card) ?? $("#status")).focus();
  }
}

/** @param {Table} table @param {Seated} seated */
export function drawMatch(table, seated) {
  const { shown, review } = table;
  const position = review?.step ?? shown;
  $("#match").classList.toggle("undealt", !shown);
  if (!shown || !position) return;
  drawHeader(table, seated, position);
  drawAbsence(table, seated);
  drawActions(table, seated, shown);
  drawProgress(position, seated);
  drawLog(review?.step?.lines ?? table.log);
  drawAnnouncements(table.announcements);
  const coach = shown.coach && !(table.isActing && !shown.ending) ? shown.coach : "";
  paint($("#coach"), coach, () => coach);
  $("#coach").hidden = seated.company !== "lesson";
  $("#match").classList.toggle("previewing", table.previewed != null && state.pointer === "touch");
  if (review) return drawReview(table, review);
  const said = make("span", {}, status(table, shown));
  paint($("#status"), said.innerHTML, () => said);
  drawRecent(table.recent, shown);
  drawFelt(table, shown);
  markSeats(table.presence, agentName(seated.settings.opponent));
}

/** @param {Event} event */
function moveUnder({ target }) {
  const control = target instanceof Element ? target.closest("#felt button, #actions [data-action]") : null;
  const action = control instanceof HTMLElement ? (control.dataset.card ?? control.dataset.action) : null;
  return state.table ? movesOnOffer(state.table).find((move) => String(move.action) === action) : undefined;
}

/** @param {Event} event A mouse or a key shows a card's outcome before it is played. */
function preview(event) {
  const move = moveUnder(event);
  const previewed = move && isCard(move.action) ? move.action : null;
  if (state.table && state.table.previewed !== previewed) change(state.table, { previewed });
}

/** @param {MouseEvent} event A finger shows a card's outcome with its first tap. */
function press(event) {
  const [{ table }, move] = [state, moveUnder(event)];
  const position = table?.review?.step ?? table?.shown;
  const panel = event.target instanceof Element ? event.target.closest(".far-seats .seat") : null;
  if (!table?.shown || !position) return;
  if (panel instanceof HTMLElement) showSeat(position.seats[Number(panel.dataset.seat)]);
  else if (!move) change(table, { previewed: null });
  else if (state.pointer === "touch" && isCard(move.action) && table.previewed !== move.action) {
    change(table, { previewed: move.action });
  } else ask({ type: "move", number: table.shown.number, action: move.action });
}

/** @param {Table} table */
async function resign({ seated }) {
  const others = " If other people are still playing, a bot takes your seat.";
  const warning = make("p", {}, "You give up the whole match.", (seated?.settings.players ?? 0) > 2 && others);
  if ((await dialog("Resign?", warning, ["Play on", "Resign"])) === "Resign") ask({ type: "resign" });
}

/** @param {Table} table */
function hint({ hint: known, shown }) {
  if (!shown || $("#hint").ariaDisabled === "true") return;
  if (known?.number === shown.number) showAdvice(shown, known);
  else ask({ type: "hint" });
}

export function prepareMatch() {
  /** @type {(selector: string, job: (table: Table) => unknown) => void} */
  const onClick = (selector, job) => $(selector).addEventListener("click", () => state.table && job(state.table));
  onClick("#rules", ({ seated }) => seated && showRules(seated.settings, seated.rulebook));
  onClick("#details", (table) => change(table, { isSideOpen: !table.isSideOpen }));
  onClick("#hint", hint);
  onClick("#resign", resign);
  $("#match").addEventListener("click", press);
  $("#match").addEventListener("pointermove", (event) => event.pointerType === "mouse" && preview(event));
  // This also comes when the page shifts under a resting mouse, which must not end the keyboard's preview.
  $("#match").addEventListener("pointerover", (event) => {
    if (event.pointerType === "mouse" && state.pointer !== "keyboard") preview(event);
  });
  $("#match").addEventListener("focusin", (event) => state.pointer === "keyboard" && preview(event));
}
