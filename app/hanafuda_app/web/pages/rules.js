// A game's rules, for somebody who has never seen the cards.

/** @import { Entry, Rulebook, Settings } from "./protocol.js" */
import { card, mini, shortName } from "./cards.js";
import { capital, counted, dialog, make } from "./dom.js";
import { offer } from "./server.js";
import { recall, remember } from "./storage.js";

export function applyLabels(areShown = recall("labels")) {
  remember("labels", areShown);
  document.body.classList.toggle("no-labels", !areShown);
}

/** @param {Entry} entry */
const pictured = ({ title, worth, needs, cards }) =>
  make(
    "section",
    { class: "entry" },
    make("h4", {}, capital(title), worth && `: ${worth}`),
    make("div", {}, cards.map(mini)),
    make("p", { class: "faint" }, needs),
  );

/** @param {Rulebook} book */
function deck({ kinds }) {
  /** @param {number} id */
  const figure = (id) => {
    const name = shortName(id);
    const kind = !name.endsWith(kinds[id]) && make("div", { class: "best" }, kinds[id]);
    return make("figure", {}, card(id), make("figcaption", {}, name, kind));
  };
  return offer.cards
    .filter(({ id }) => id % 4 === 0)
    .map(({ id, month, plant }) => [
      make("h4", {}, `${month}: ${plant}`),
      make("div", { class: "deck" }, [id, id + 1, id + 2, id + 3].map(figure)),
    ]);
}

/**
 * @param {Pick<Settings, "game" | "rules" | "rounds">} settings
 * @param {Rulebook} book
 */
export function showRules({ game, rules, rounds }, book = offer.games[game].presets[rules]) {
  const { title, guide_name: guideName } = offer.games[game];
  /** @type {(tag: "ol" | "ul", items: string[]) => HTMLElement} */
  const list = (tag, items) =>
    make(
      tag,
      {},
      items.map((text) => make("li", {}, text)),
    );
  const labels = make("input", { type: "checkbox", checked: recall("labels") });
  labels.onchange = () => applyLabels(labels.checked);
  const glossary = Object.entries(book.glossary).map(([term, meaning]) => [
    make("dt", {}, capital(term)),
    make("dd", {}, meaning),
  ]);
  dialog(`${title}, ${rules} rules`, [
    make("p", {}, `${book.about} This match has ${counted(rounds, "round")}, and the highest total wins it.`),
    make(
      "p",
      {},
      "The deck has twelve months of four cards, each month with its own plant. A card is a light, an animal, a ribbon or a plain. All are shown at the end of this page.",
    ),
    make("label", { class: "switch" }, labels, "Month labels on the cards"),
    make("h3", {}, "How a round goes"),
    make("p", {}, book.deals.join(" ")),
    list("ol", book.course),
    make("h3", {}, capital(guideName)),
    book.entries.map(pictured),
    make("h3", {}, "Amounts and endings"),
    list("ul", book.terms),
    make("h3", {}, "Words"),
    make("dl", {}, glossary),
    make("h3", {}, "The deck"),
    deck(book),
  ]);
}
