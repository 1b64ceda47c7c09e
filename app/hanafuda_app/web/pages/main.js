// The address's fragment names the table, and no fragment is the first page.

import { fetchArt } from "./cards.js";
import { $, all, button, make, paint } from "./dom.js";
import { enterHome, prepareHome } from "./home.js";
import { listen } from "./input.js";
import { drawLists } from "./lists.js";
import { drawMatch, prepareMatch } from "./match.js";
import { drawFarewell, drawInvitation, drawWaiting } from "./room.js";
import { applyLabels } from "./rules.js";
import { attempt, fetchOffer, get, Refusal } from "./server.js";
import { change, drawWith, state } from "./state.js";
import { seatAt } from "./storage.js";
import { isPlaying, sit } from "./table.js";

function tabTitle() {
  const { table } = state;
  if (table?.latest?.ending && table.isRematchOffered) return "● Rematch? – Hanafuda";
  return table?.latest?.moves.length && isPlaying(table) ? "● Your turn – Hanafuda" : "Hanafuda";
}

function draw() {
  const { page, table, notice } = state;
  const match = page === "table" && table?.seated && !table.seated.waiting ? table.seated : null;
  const shown = match ? "match" : page === "home" || page === "preparing" ? page : "room";
  for (const main of all("main")) main.hidden = main.id !== shown;
  if (document.title !== tabTitle()) document.title = tabTitle();
  $("#notice").hidden = !notice;
  paint($("#notice"), [notice?.text, !notice?.retry], () => [
    make("span", {}, notice?.text),
    notice?.retry && button("Try again", () => state.notice?.retry?.()),
  ]);
  if (page === "preparing") paint($("#preparing p"), state.words, () => state.words);
  else if (page === "home") drawLists();
  else if (page === "invitation") drawInvitation(state.invitation);
  else if (page === "farewell") drawFarewell();
  else if (table && match) drawMatch(table, match);
  else if (table) drawWaiting(table);
}

/** @param {string} table */
async function openInvitation(table) {
  change(state, { page: "invitation", invitation: null });
  const found = await get(`tables/${encodeURIComponent(table)}`).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (location.hash !== `#${table}`) return;
  if (found instanceof Refusal) change(state, { page: "farewell", words: found.message });
  else if (found.names.length < found.settings.players) change(state, { invitation: found });
  else change(state, { page: "farewell", words: "This table is full, and this browser has no seat at it." });
}

let leave = () => {};

function route() {
  const table = location.hash.slice(1);
  const token = seatAt(table)?.token;
  leave();
  state.notice = null;
  leave = !table ? enterHome() : token ? sit(table, token) : () => {};
  if (table && !token) attempt(() => openInvitation(table));
}

async function start() {
  await fetchOffer();
  await fetchArt();
  prepareHome();
  prepareMatch();
  addEventListener("hashchange", route);
  route();
}

applyLabels();
listen();
drawWith(draw);
attempt(start);
