// The first page: a new table, the waiting players, and this browser's own tables.

import { agentName, describe, get, offer, post, recall, remember, rememberSeat } from "./api.js";
import { $, fill, make, notice, showPage } from "./dom.js";

const ROUNDS = [1, 3, 4, 6, 8, 12];
const LEVELS = { easy: "easy (odds)", hard: "hard (search)", nightmare: "nightmare (sees all)", champion: "champion (network)", master: "master (both)" };
const form = $("#new-table");
const search = $("#search");
const own = form.elements;

function setOptions(select, options, wanted = select.value) {
  fill(select, options.map((one) => [one].flat()).map(([value, text = value]) => make("option", { value }, String(text))));
  if ([...select.options].some((option) => option.value === String(wanted))) select.value = wanted;
}

function offerSettings(changed, wanted = {}) {
  const game = offer.games[own.game.value];
  setOptions(own.rules, Object.keys(game.presets), wanted.rules);
  const { players } = game.presets[own.rules.value];
  setOptions(own.players, players, wanted.players ?? (changed === own.game ? players[0] : undefined));
  const usual = changed === own.game || changed === own.rules ? game.presets[own.rules.value].rounds : undefined;
  setOptions(own.rounds, ROUNDS, wanted.rounds ?? usual);
  const fitting = offer.checkpoints.filter(({ name, ...needs }) => Object.entries(needs).every(([key, value]) => String(value) === own[key].value));
  const trained = fitting.map(({ name }) => [name, `${agentName(name)} (checkpoint)`]);
  setOptions(own.opponent, [...offer.agents.map((name) => [name, LEVELS[name] ?? name]), ...trained], wanted.opponent);
  $("#primer").textContent = game.primer;
}

// Among people a name is needed, so that they can find each other.
function nameFor(company) {
  const name = own.name.value.trim();
  remember("name", name);
  if (name || company === "alone") return name || "Player";
  own.name.focus();
  throw new Error("Give your name first.");
}

function takeSeat({ table, token }) {
  rememberSeat(table, { token });
  if (location.hash === `#${table}`) dispatchEvent(new Event("hashchange"));
  else location.hash = table;
}

// For a job that takes a seat. A second click must not take another, until a page offers one anew.
let isSeating = false;
export const seating = (job) => async (event) => {
  event.preventDefault();
  if (isSeating) return;
  isSeating = true;
  try {
    takeSeat(await job(event));
  } catch (error) {
    isSeating = false;
    notice(error.message);
  }
};
export const allowSeating = () => (isSeating = false);

async function openTable({ submitter }) {
  const company = submitter?.value ?? "alone";
  const { game, rules, players, rounds, opponent } = Object.fromEntries(new FormData(form));
  const settings = { game, rules, players: Number(players), rounds: Number(rounds), opponent };
  remember("settings", settings);
  return post("tables", { name: nameFor(company), company, settings });
}

const entry = (names, text, action) =>
  make("li", {}, make("span", {}, names.map((name, index) => [index ? ", " : "", make("bdi", {}, name)]), make("br"), make("span", { class: "faint" }, text)), action);

let listed;
let searches = 0;
async function listWaiting() {
  const number = ++searches;
  const found = await get(`lobby?${new URLSearchParams(new FormData(search))}`).catch(() => null);
  const tables = found?.tables.filter(({ table }) => !(table in recall("seats", {})));
  if (number !== searches || !tables || JSON.stringify(tables) === listed) return; // a new list would take the focus
  listed = JSON.stringify(tables);
  const rows = tables.map(({ table, names, settings }) => {
    const join = seating(() => post(`tables/${table}/seats`, { name: nameFor("lobby") }));
    return entry(names, describe(settings), make("button", { "aria-label": `Join ${names[0]}`, onclick: join }, "Join"));
  });
  fill($("#waiting"), rows.length ? rows : make("li", { class: "faint" }, "Nobody who fits is waiting."));
}

function listOwn() {
  const seats = Object.entries(recall("seats", {})).filter(([, seat]) => seat.settings).reverse().slice(0, 10);
  $("#mine").hidden = !seats.length;
  fill($("#mine ul"), seats.map(([table, { names, settings }]) => entry(names, describe(settings), make("a", { class: "button", href: `#${table}` }, "Open"))));
}

export function showHome() {
  own.name.value = recall("name", "");
  allowSeating();
  listOwn();
  listWaiting();
  showPage("home");
  const timer = setInterval(() => document.hidden || listWaiting(), 2000);
  return () => clearInterval(timer);
}

const games = Object.entries(offer.games).map(([name, { title }]) => [name, title]);
const all = (values) => [["", "any"], ...new Set(values)];
setOptions(own.game, games, recall("settings", {}).game);
offerSettings(own.game, recall("settings", {}));
setOptions(search.elements.game, all(games));
setOptions(search.elements.rules, all(Object.values(offer.games).flatMap((game) => Object.keys(game.presets))));
setOptions(search.elements.players, all(Object.values(offer.games).flatMap((game) => game.players).sort()));
setOptions(search.elements.rounds, all(ROUNDS));
form.addEventListener("change", ({ target }) => target === own.name || offerSettings(target));
form.addEventListener("submit", seating(openTable));
search.addEventListener("input", listWaiting);
search.addEventListener("submit", (event) => event.preventDefault());
