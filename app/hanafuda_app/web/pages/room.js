// Drawing what comes before a match: an invitation to accept, and the wait for the other players.

/** @import { Child } from "./dom.js" */
/** @import { Seated, Summary } from "./protocol.js" */
/** @import { Table } from "./state.js" */
import { $, button, counted, make, paint } from "./dom.js";
import { showRules } from "./rules.js";
import { join } from "./seating.js";
import { notify, state } from "./state.js";
import { recall, remember } from "./storage.js";
import { ask, canGoOnWithout } from "./table.js";
import { aboutBots, agentName, describe } from "./wording.js";

const back = () => make("a", { class: "button", href: "#" }, "Back to the lobby");

/** @type {(inputs: unknown, title: string, content: () => Child) => void} */
const paintRoom = (inputs, title, content) =>
  void paint($("#room section"), [title, inputs], () => [make("h1", {}, title), content()]);

/**
 * @param {Summary} summary
 * @param {(seat: number) => Child} remark
 */
function overview({ names, settings }, remark = () => null) {
  const seats = Array.from({ length: settings.players }, (_, seat) =>
    make("li", { class: !names[seat] && "faint" }, make("bdi", {}, names[seat] ?? "an empty seat"), remark(seat)),
  );
  return [
    make("p", {}, describe(settings)),
    make("ul", { class: "seats", "aria-live": "polite" }, seats),
    make("p", { class: settings.opponent === "nightmare" ? "best" : "faint" }, aboutBots(settings)),
  ];
}

export const drawFarewell = () => paintRoom(state.words, "No table", () => [make("p", {}, state.words), back()]);

/** @param {Summary | null} summary */
export function drawInvitation(summary) {
  if (!summary) return paintRoom(null, "Looking for the table…", back);
  paintRoom(summary, "You are invited", () => {
    const name = make("input", { maxlength: 32, required: "", dir: "auto", autocomplete: "nickname" });
    name.value = recall("name");
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      remember("name", name.value);
      join(summary.table, name.value);
    };
    const take = make("button", { class: "main" }, "Take a seat");
    return [
      overview(summary),
      make("form", { class: "fields", onsubmit }, make("label", {}, "Your name", name), take),
      make(
        "div",
        { class: "buttons" },
        button("How to play", () => showRules(summary.settings)),
        back(),
      ),
    ];
  });
}

/** @param {Seated} seated */
function invitationLink({ company, kept }) {
  const link = make("input", { readonly: "", value: location.href });
  link.onfocus = () => link.select();
  const copy = () => {
    link.select();
    (navigator.clipboard?.writeText(link.value) ?? Promise.reject()).catch(() =>
      notify("Copy the selected link by hand."),
    );
  };
  const lasts = kept < 86400 ? counted(kept / 3600, "hour") : counted(kept / 86400, "day");
  const finding =
    company === "lobby"
      ? "Others can find you in the lobby while this page is open."
      : "Only those who have the link can join.";
  const isLocal = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const local =
    " It works only on this machine. For others, serve with --host 0.0.0.0 and put this machine's address in it.";
  return [
    make("div", { class: "fields" }, make("label", {}, "Invitation link", link), button("Copy the link", copy)),
    make(
      "p",
      { class: "faint" },
      `${finding} The link lasts for ${lasts} after the last player has gone.`,
      isLocal && local,
    ),
  ];
}

/** @param {Table} table */
export function drawWaiting(table) {
  const { seated, presence } = table;
  if (!seated) return drawInvitation(null);
  const away = seated.names.map((_, seat) => presence?.away[seat] != null);
  const removable = away.map((_, seat) => seat > 0 && canGoOnWithout(table, seat));
  const mayStart = !presence?.connected.slice(0, seated.seat).some(Boolean);
  const hasRoom = seated.names.length < seated.settings.players;
  /** @param {number} seat */
  const remark = (seat) => [
    away[seat] && make("span", { class: "tag loud" }, "not here"),
    removable[seat] && button("Free the seat", () => ask({ type: "replace", seat }), { "data-action": `free ${seat}` }),
  ];
  const start = `Start with ${agentName(seated.settings.opponent)} in the empty seats`;
  paintRoom([seated, away, removable, mayStart], "Waiting for players", () => [
    overview(seated, remark),
    make("p", { class: "faint" }, "The match starts when every seat is taken and everybody is here."),
    hasRoom && invitationLink(seated),
    make(
      "div",
      { class: "buttons" },
      mayStart && button(start, () => ask({ type: "start" }), { class: "main" }),
      button("How to play", () => showRules(seated.settings)),
      button("Leave", () => ask({ type: "leave" })),
    ),
  ]);
}
