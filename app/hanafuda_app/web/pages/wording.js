// Tables, agents and results in words.

/** @import { Ending, Settings } from "./protocol.js" */
import { counted, make } from "./dom.js";
import { offer } from "./server.js";

/** @type {Record<string, string>} */
export const CAUSES = { resigned: "resigned", away: "stayed away", time: "ran out of time" };

/** @param {string} name */
export const agentName = (name) => name.replace(/^checkpoint:/, "");

/** @param {string} name */
export const aboutAgent = (name) =>
  offer.about_agents[name] ?? "A network that was trained by whoever runs this server.";

/** @param {string} seatName A long one is cut, but not the number that tells it from its namesakes. */
export function nameTag(seatName) {
  const [, name, number] = seatName.match(/^(.*?)( #\d)?$/s) ?? [];
  return [make("bdi", {}, name), number];
}

/** @param {Settings} settings */
export function describe({ game, rules, players, rounds, clock }) {
  const parts = [offer.games[game].title, rules, `${players} players`, counted(rounds, "round")];
  return [...parts, ...(clock ? [`${clock} seconds a move`] : [])].join(", ");
}

/** @param {Settings} settings What a guest should know before sitting down. */
export const aboutBots = ({ opponent }) =>
  `A seat that is empty or given up goes to ${agentName(opponent)}. ${aboutAgent(opponent)}`;

/**
 * @param {Ending} ending
 * @param {string[]} names
 * @param {number} sides
 */
export function resultOf({ reason, seat, winners }, names, sides) {
  if (reason === "unfinished") return "The record ends before the match did";
  if (winners.length === names.length) return "The match is drawn";
  const verb = winners.length > names.length / sides ? "tied for" : "won";
  const result = `${winners.map((winner) => names[winner]).join(" and ")} ${verb} the match`;
  return seat == null ? result : `${names[seat]} ${CAUSES[reason]}. ${result}`;
}
