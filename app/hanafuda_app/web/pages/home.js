// The first page: its forms, and what they ask of the server.

/** @import { Settings } from "./protocol.js" */
import { $, fill, make } from "./dom.js";
import { showRules } from "./rules.js";
import { join, openRecord, openTable } from "./seating.js";
import { asSeat, get, offer, Refusal } from "./server.js";
import { change, clearNotice, notify, state } from "./state.js";
import { recall, remember } from "./storage.js";
import { aboutAgent, agentName } from "./wording.js";

const ROUNDS = ["1", "3", "4", "6", "8", "12"];
const POLL_MS = 2000;
const POLLS_A_STANDING = 5;

/** @type {(form: string, name: string) => HTMLSelectElement} */
const select = (form, name) => /** @type {HTMLSelectElement} */ ($(`${form} [name=${name}]`));
/** @type {(selector: string) => HTMLInputElement} */
const input = (selector) => /** @type {HTMLInputElement} */ ($(selector));
/** @param {string} name */
const own = (name) => select("#new-table", name);
const nameField = input("#new-table [name=name]");

/**
 * @param {HTMLSelectElement} element
 * @param {(string | number | string[])[]} options Each a value, or a value and its text.
 * @param {unknown} wanted It is chosen if it is among them.
 */
function setOptions(element, options, wanted = element.value) {
  const pairs = options.map((one) => [one].flat().map(String));
  fill(
    element,
    pairs.map(([value, text = value]) => make("option", { value }, text)),
  );
  if (pairs.some(([value]) => value === String(wanted))) element.value = String(wanted);
}

let areRoundsChosen = false; // until then they follow the preset

/** @param {Partial<Settings>} wanted */
function offerSettings(wanted = {}) {
  const game = offer.games[own("game").value];
  setOptions(own("rules"), Object.keys(game.presets), wanted.rules);
  const preset = game.presets[own("rules").value];
  setOptions(own("players"), preset.players, wanted.players);
  setOptions(own("rounds"), ROUNDS, wanted.rounds ?? (areRoundsChosen ? undefined : preset.rounds));
  const fitting = offer.checkpoints.filter(({ name: _, ...needs }) =>
    Object.entries(needs).every(([key, value]) => String(value) === own(key).value),
  );
  const agents = [...offer.agents, ...fitting.map(({ name }) => [name, `${agentName(name)} (checkpoint)`])];
  setOptions(own("opponent"), agents, wanted.opponent);
  setOptions(select("#watch", "watched"), agents);
  const opponent = own("opponent").value;
  fill($("#primer"), game.primer, " How to play explains these words.");
  fill($("#about-rules"), make("b", {}, `${own("rules").value}: `), preset.about);
  fill($("#about-opponent"), make("b", {}, `${agentName(opponent)}: `), aboutAgent(opponent));
}

/** @returns {Settings} */
function settings() {
  const [game, rules, opponent] = ["game", "rules", "opponent"].map((name) => own(name).value);
  const [players, rounds, clock] = ["players", "rounds", "clock"].map((name) => Number(own(name).value));
  return { game, rules, players, rounds, opponent, clock: clock || null };
}

/** @type {(() => void) | null} What Enter in the name's field goes on with. */
let awaitingName = null;

/**
 * Among people a name is needed, so that they can find each other.
 * @param {(name: string) => void} job
 * @param {string} fallback
 */
function withName(job, fallback = "") {
  const name = nameField.value.trim();
  remember("name", name);
  awaitingName = null;
  if (name || fallback) return job(name || fallback);
  awaitingName = () => withName(job);
  nameField.focus();
  notify("Give your name first, and press Enter.");
}

/** @param {string} table */
export const joinFromLobby = (table) => withName((name) => join(table, name));

/** @param {string} company */
function open(company) {
  remember("settings", settings());
  const isAmongPeople = company === "lobby" || company === "invitation";
  withName((name) => openTable({ name, company, settings: settings() }), isAmongPeople ? "" : "Player");
}

let searches = 0;

async function searchLobby() {
  const number = ++searches;
  const form = /** @type {HTMLFormElement} */ ($("#search"));
  const query = new URLSearchParams([...new FormData(form)].map(([key, value]) => [key, String(value)]));
  const found = await get(`lobby?${query}`).catch((error) => ({ tables: null, error }));
  const isStale = found.tables && number !== searches;
  if (isStale || state.page !== "home") return;
  change(state, { lobby: found.tables });
  if (found.tables) clearNotice("lobby");
  else if (!state.notice) notify(found.error.message, { topic: "lobby", retry: refresh });
}

function fetchStandings() {
  for (const [table, { token }] of Object.entries(recall("seats"))) {
    const known = state.standings[table];
    if (known === "gone" || (known && !known.waiting && known.ending)) continue;
    get(`tables/${encodeURIComponent(table)}`, asSeat(token)).then(
      (standing) => change(state.standings, { [table]: standing }),
      (error) => error instanceof Refusal && error.status < 405 && change(state.standings, { [table]: "gone" }),
    );
  }
}

function refresh() {
  searchLobby();
  fetchStandings();
}

/** @returns What to call on leaving. */
export function enterHome() {
  nameField.value = recall("name");
  awaitingName = null;
  change(state, { page: "home", standings: {} });
  refresh();
  let polls = 0;
  const timer = setInterval(() => document.hidden || (++polls % POLLS_A_STANDING ? searchLobby : refresh)(), POLL_MS);
  return () => clearInterval(timer);
}

/** @type {(selector: string, job: (event: SubmitEvent) => void) => void} */
const onSubmit = (selector, job) =>
  $(selector).addEventListener("submit", (event) => {
    event.preventDefault();
    job(event);
  });

/** Once the offer is known. */
export function prepareHome() {
  const games = Object.values(offer.games);
  const titles = Object.entries(offer.games).map(([name, { title }]) => [name, title]);
  setOptions(own("game"), titles, recall("settings").game);
  own("clock").value = String(recall("settings").clock ?? "");
  offerSettings(recall("settings"));
  const filters = {
    game: titles,
    rules: [...new Set(games.flatMap((game) => Object.keys(game.presets)))],
    players: [...new Set(games.flatMap((game) => game.players))].sort(),
    rounds: ROUNDS,
  };
  for (const [name, values] of Object.entries(filters)) setOptions(select("#search", name), [["", "any"], ...values]);

  $("#new-table").addEventListener("change", ({ target }) => {
    areRoundsChosen ||= target === own("rounds");
    if (target !== nameField) offerSettings(target === own("game") ? { players: 0 } : {});
  });
  nameField.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !awaitingName) return;
    event.preventDefault();
    awaitingName();
  });
  onSubmit("#new-table", ({ submitter }) => open(submitter?.getAttribute("value") ?? "alone"));
  onSubmit("#search", searchLobby);
  $("#search").addEventListener("input", searchLobby);
  $("#lesson").addEventListener("click", () => open("lesson"));
  $("#how-to-play").addEventListener("click", () => showRules(settings()));
  onSubmit("#watch", () =>
    openTable({ settings: { ...settings(), clock: null, watched: select("#watch", "watched").value } }),
  );
  onSubmit("#record", () => {
    const [file] = input("#record [type=file]").files ?? [];
    openRecord(file, input("#record [name=match]").valueAsNumber);
  });
}
