// Drawing the first page's lists: the players who wait, and this browser's own tables.

/** @import { Child } from "./dom.js" */
/** @import { Standing } from "./protocol.js" */
import { $, button, dialog, make, paint } from "./dom.js";
import { joinFromLobby } from "./home.js";
import { change, state } from "./state.js";
import { recall, rememberSeat, seatAt } from "./storage.js";
import { aboutBots, describe, resultOf } from "./wording.js";

/** @type {(names: string[], details: Child[], controls: Child) => HTMLElement} */
const row = (names, details, controls) =>
  make(
    "li",
    {},
    make(
      "div",
      {},
      names.map((name, index) => [index > 0 && ", ", make("bdi", {}, name)]),
      details.map((detail) => detail && make("div", { class: "faint" }, detail)),
    ),
    make("div", { class: "buttons" }, controls),
  );

function waitingRows() {
  if (!state.lobby) return make("li", { class: "faint" }, "The list cannot be had just now.");
  const rows = state.lobby
    .filter(({ table }) => !seatAt(table)?.settings)
    .map(({ table, names, settings }) =>
      row(
        names,
        [describe(settings), settings.opponent === "nightmare" && aboutBots(settings)],
        button("Join", () => joinFromLobby(table), { "aria-label": `Join ${names[0]}` }),
      ),
    );
  return rows.length ? rows : make("li", { class: "faint" }, "Nobody who fits is waiting.");
}

/** @param {Standing | "gone" | undefined} standing */
function inWords(standing) {
  if (!standing || standing === "gone") return standing && "This table has expired.";
  if (standing.waiting) return "Waiting for players.";
  const { seat, player, ending, scores, sides, round, settings, company } = standing;
  const isOwn = company !== "record" && !settings.watched;
  const names = standing.names.map((name, number) => (isOwn && number === seat ? "You" : name));
  const score = ` Score ${scores.slice(0, sides).join(" to ")}.`;
  if (ending) return `${resultOf(ending, names, sides)}.${score}`;
  const turn = isOwn && player === seat ? make("b", { class: "best" }, "Your turn.") : `${names[player ?? 0]} to move.`;
  return [turn, ` Round ${round + 1}.${score}`];
}

/** @param {string} table */
async function remove(table) {
  const standing = state.standings[table];
  const isDone = standing === "gone" || (standing && !standing.waiting && standing.ending);
  const warning = make("p", {}, "Its match is not over. This browser will forget your seat, for good.");
  if (!isDone && (await dialog("Remove this table?", warning, ["Keep it", "Remove it"])) !== "Remove it") return;
  rememberSeat(table, null);
  change(state);
}

function ownRows() {
  return Object.entries(recall("seats"))
    .reverse()
    .flatMap(([table, seat]) => {
      const standing = state.standings[table];
      const { names, settings } = standing && standing !== "gone" ? standing : seat;
      if (!names || !settings) return [];
      const since = seat.since && new Date(seat.since).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      return row(
        names,
        [inWords(standing), [describe(settings), since ? `; ${since}` : ""]],
        [
          standing !== "gone" &&
            make("a", { class: "button", href: `#${table}`, "data-action": `open ${table}` }, "Open"),
          button("Remove", () => remove(table), { "data-action": `remove ${table}` }),
        ],
      );
    });
}

export function drawLists() {
  paint($("#waiting"), [state.lobby], waitingRows);
  paint($("#mine ul"), [recall("seats"), state.standings], ownRows);
  $("#mine").hidden = !$("#mine li");
}
