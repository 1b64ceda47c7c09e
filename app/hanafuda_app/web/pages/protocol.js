// The types of what the server sends. docs/reference/server.md says what each key holds.

/** @typedef {(string | number)[]} Phrase Words, and cards by their ids. */
/** @typedef {{id: number, name: string, month: string, plant: string, kind: string, ribbon: string | null}} Card */
/** @typedef {{name: string, title: string, worth: string, needs: string, cards: number[]}} Entry */

/**
 * @typedef {object} Rulebook
 * @property {string} about
 * @property {string[]} deals
 * @property {string[]} course
 * @property {string[]} terms
 * @property {Record<string, string>} glossary
 * @property {Entry[]} entries
 * @property {Record<string, string>} english
 * @property {string[]} kinds By card.
 */

/**
 * @typedef {object} Game
 * @property {string} title
 * @property {string} primer
 * @property {string} guide_name
 * @property {number[]} players
 * @property {Record<string, Rulebook & {players: number[], rounds: number}>} presets
 */

/**
 * @typedef {object} Offer
 * @property {Card[]} cards
 * @property {Record<string, Game>} games
 * @property {string[]} agents
 * @property {Record<string, string>} about_agents
 * @property {({name: string} & Partial<Settings>)[]} checkpoints
 */

/**
 * @typedef {object} Settings
 * @property {string} game
 * @property {string} rules
 * @property {number} players
 * @property {number} rounds
 * @property {string} opponent
 * @property {number | null} [clock]
 * @property {string | null} [watched]
 */

/** @typedef {{table: string, company: string, settings: Settings, names: string[], kept: number}} Summary */
/** @typedef {{reason: string, seat: number | null, winners: number[]}} Ending */
/** @typedef {{round: number, scores: number[], sides: number, player: number | null, ending: Ending | null}} Course */
/** @typedef {Summary & {seat: number} & ({waiting: true} | ({waiting: false} & Course))} Standing */
/** @typedef {Summary & {type: "seated", seat: number, waiting: boolean, hints: boolean, rulebook?: Rulebook}} Seated */

/**
 * @typedef {object} Presence
 * @property {"presence"} type
 * @property {boolean[]} connected
 * @property {(number | null)[]} away
 * @property {number} patience
 * @property {(string | null)[]} stand_ins
 */

/** @typedef {{name: string, have: number, need: number, possible: boolean, points: number}} Progress */
/** @typedef {{name: string, cards: number[]}} Pile */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {number} score
 * @property {string[]} notes
 * @property {string[]} badges
 * @property {number[]} hand
 * @property {number} hidden
 * @property {Pile[]} piles
 * @property {Progress[]} progress
 */

/** @typedef {{action: number, name: string, outcome: Phrase}} Move */
/** @typedef {{kind: string, seat: number, cards: number[]}} GameEvent */
/** @typedef {{events: GameEvent[], lines: Phrase[], special: boolean[]}} Happenings */
/** @typedef {{name: string, points: number, lines: {reason: string, points: number, cards: number[]}[]}} Account */
/** @typedef {{cause: string, result: string, accounts: Account[]}} Scoring */
/** @typedef {{draws: {seat: number, card: number}[], choices: number, lines: Phrase[]}} Opening */

/**
 * What a position in play and one in a review have in common.
 * @typedef {object} Layout
 * @property {number} seat
 * @property {string} title
 * @property {number} round
 * @property {number | null} player
 * @property {string | null} task
 * @property {number[] | null} winners
 * @property {number} sides
 * @property {Seat[]} seats
 * @property {number[] | null} field
 * @property {number | null} pending
 * @property {number} stock
 * @property {number[]} buried
 * @property {Move[]} moves
 * @property {{text: string, seat: number | null}[]} stakes
 * @property {Opening | null} opening
 * @property {Scoring | null} scoring
 */

/**
 * @typedef {object} InPlay
 * @property {"position"} type
 * @property {number} number
 * @property {Ending | null} ending
 * @property {number | null} clock
 * @property {boolean} undo
 * @property {Happenings} [recent] Only after `seated`, when the other happenings are the whole round's.
 * @property {string} [coach]
 */

/** @typedef {Layout & Happenings & InPlay} Position */
/** @typedef {Layout & Happenings & {type: "review", step: number, steps: number, played: number | null}} Step */

/**
 * @typedef {object} Advice
 * @property {"advice"} type
 * @property {number | null} number
 * @property {number | null} step
 * @property {number} [seat]
 * @property {number} best
 * @property {boolean} forced
 * @property {string} agent
 * @property {{action: number, chance: number, preference: number}[]} options
 */

/** @typedef {{round: number, played: number | null, name: string | null}} StepOutline */
/** @typedef {{result: number, deals: number[], draws: number[], total: number}} Luck */

/**
 * @typedef {Seated | Presence | Position | Step | Advice
 *   | {type: "outline", seat: number, steps: StepOutline[]}
 *   | {type: "luck", seat: number, luck: Luck | null}
 *   | {type: "rematch", table: string, seat: number | null}
 *   | {type: "error", message: string}
 *   | {type: "closed", message: string, gone: boolean}
 *   | {type: "pong"}} Message
 */

/** @typedef {{type: string, number?: number, action?: number, seat?: number, step?: number, token?: string}} Request */

export {};
