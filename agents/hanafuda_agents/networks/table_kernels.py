"""The parts of the `tables` network that are no matrix products, compiled, each with its gradient.

yaku_month_tables.py states the same arithmetic in torch. Shapes: N decisions, Y yaku and W worths.
A pattern's row of `month_table` has W weights for a card's own worths, then one for each term in a logit, and
then one for each in the outlook. A `backward` kernel adds to the gradients of weights, and writes the others.
"""

import numpy as np

from hanafuda_agents.networks.kinds import LINE
from hanafuda_env.engine.bits import CARDS, MONTHS, count, first, rest, within_month
from hanafuda_env.engine.jit import Array, compiled, inlined, kernel
from hanafuda_env.engine.simd import Lanes, flagged, load, plus_product, store, sum_of

CHUNK, IN_MONTH = 16, CARDS // MONTHS  # numbers that are worked on at once
HAND, FIELD, UNSEEN, PENDING, WON, LOST = range(SETS := 6)  # the sets of cards that the tables look at
ZONES = PENDING  # the sets before it, in which a month's worth is summed
COUNTS = 12  # of a side's cards in a yaku; higher ones share the last column
INPUT_LIMIT = 4.0  # scores and rounds are unbounded; a long match must not look unlike any in training
# [some of a month's cards]: 1 for each of them.
AS_FLAGS = (np.arange(2**IN_MONTH)[:, None] >> np.arange(IN_MONTH) & 1).astype(np.float32)
ZEROS = np.zeros(IN_MONTH, np.float32)


@inlined
def nonzero(observation: Array, start: int) -> int:
    """The set of the CARDS numbers from `start` on that are not 0."""
    found = 0
    for offset in range(0, CARDS, CHUNK):
        found |= flagged(load(observation, start + offset, CHUNK) != 0) << offset
    return found


@compiled
def list_inputs(observation: Array, size: int, places: Array, values: Array) -> int:
    """Of the first `size` numbers, those that are not 0, which is about a fifth. Returns their count."""
    listed = 0
    for start in range(0, size, CARDS):
        overlap = max(0, start + CARDS - size)
        found = nonzero(observation, start - overlap) >> overlap
        while found:
            places[listed] = start + first(found)
            values[listed] = min(max(observation[places[listed]], -INPUT_LIMIT), INPUT_LIMIT)
            found, listed = rest(found), listed + 1
    return listed


@inlined
def yaku_column(yaku_cards: Array, yaku: int, sets: Array) -> int:
    own, other = count(yaku_cards[yaku] & sets[WON]), count(yaku_cards[yaku] & sets[LOST])
    return (yaku * COUNTS + min(own, COUNTS - 1)) * COUNTS + min(other, COUNTS - 1)


@kernel
def encode(
    fields: Array,  # a row for each field of cards: the set that it is part of, and its start
    yaku_cards: Array,  # [Y] sets
    weights: Array,  # [inputs, width]
    bias: Array,
    yaku_table: Array,  # [2 W, columns]
    places: Array,  # [inputs], scratch
    values: Array,  # [inputs], scratch
    observations: Array,
    sets: Array,  # [N, SETS]
    hidden: Array,  # [N, width]
    progress: Array,  # [N, 2 W Y]
) -> None:
    width = weights.shape[1]
    for index in range(len(observations)):
        listed = list_inputs(observations[index], len(weights), places, values)
        for start in range(0, width, LINE):
            total = load(bias, start, LINE)
            for one in range(listed):
                total = plus_product(total, values[one], load(weights, places[one] * width + start, LINE))
            store(hidden[index], start, total)
        for which in range(SETS):
            sets[index, which] = 0
        for field in range(len(fields)):
            sets[index, fields[field, 0]] |= nonzero(observations[index], fields[field, 1])
        for yaku in range(len(yaku_cards)):
            column = yaku_column(yaku_cards, yaku, sets[index])
            for row in range(len(yaku_table)):
                progress[index, row * len(yaku_cards) + yaku] = yaku_table[row, column]


@kernel
def encode_backward(
    yaku_cards: Array,
    weight_gradient: Array,
    table_gradient: Array,
    places: Array,
    values: Array,
    observations: Array,
    sets: Array,
    hidden_gradient: Array,
    progress_gradient: Array,
) -> None:
    width = weight_gradient.shape[1]
    for index in range(len(observations)):
        listed = list_inputs(observations[index], len(weight_gradient), places, values)
        for start in range(0, width, LINE):
            gradient = load(hidden_gradient[index], start, LINE)
            for one in range(listed):
                at = places[one] * width + start
                store(
                    weight_gradient, at, plus_product(load(weight_gradient, at, LINE), values[one], gradient)
                )
        for yaku in range(len(yaku_cards)):
            column = yaku_column(yaku_cards, yaku, sets[index])
            for row in range(len(table_gradient)):
                table_gradient[row, column] += progress_gradient[index, row * len(yaku_cards) + yaku]


@inlined
def month_pattern(sets: Array, month: int) -> int:
    pattern = min(count(within_month(sets[PENDING], month)), 1)
    for zone in range(ZONES - 1, -1, -1):
        pattern = pattern * (IN_MONTH + 1) + count(within_month(sets[zone], month))
    return pattern


@inlined
def in_zone(sets: Array, zone: int, month: int) -> Lanes:
    return load(AS_FLAGS, IN_MONTH * within_month(sets[zone], month), IN_MONTH)


@kernel
def match_months(
    month_table: Array,  # [patterns, W + 2 terms]
    sets: Array,
    worth: Array,  # [N, W * CARDS]
    logits: Array,  # [N, actions]; those after the cards' get 0
    outlook: Array,  # [N, terms]
) -> None:
    worths, terms = worth.shape[1] // CARDS, outlook.shape[1]
    for index in range(len(sets)):
        for action in range(CARDS, logits.shape[1]):
            logits[index, action] = 0
        for term in range(terms):
            outlook[index, term] = 0
        for month in range(MONTHS):
            weights, start = month_table[month_pattern(sets[index], month)], month * IN_MONTH
            own, shared = load(ZEROS, 0, IN_MONTH), weights[worths + terms - 1]  # the last term is always 1
            outlook[index, terms - 1] += weights[worths + 2 * terms - 1]
            for which in range(worths):
                cards = load(worth[index], which * CARDS + start, IN_MONTH)
                own = plus_product(own, weights[which], cards)
                for zone in range(ZONES):
                    term, total = zone * worths + which, sum_of(cards * in_zone(sets[index], zone, month))
                    shared += weights[worths + term] * total
                    outlook[index, term] += weights[worths + terms + term] * total
            store(logits[index], start, own + shared)


@kernel
def match_months_backward(
    month_table: Array,
    table_gradient: Array,
    sets: Array,
    worth: Array,
    logit_gradient: Array,
    outlook_gradient: Array,
    worth_gradient: Array,
) -> None:
    worths, terms = worth.shape[1] // CARDS, outlook_gradient.shape[1]
    for index in range(len(sets)):
        by_term = outlook_gradient[index]
        for month in range(MONTHS):
            pattern, start = month_pattern(sets[index], month), month * IN_MONTH
            weights, gradient = month_table[pattern], table_gradient[pattern]
            by_card = load(logit_gradient[index], start, IN_MONTH)
            shared = sum_of(by_card)
            gradient[worths + terms - 1] += shared
            gradient[worths + 2 * terms - 1] += by_term[terms - 1]
            for which in range(worths):
                cards, to_cards = (
                    load(worth[index], which * CARDS + start, IN_MONTH),
                    by_card * weights[which],
                )
                gradient[which] += sum_of(by_card * cards)
                for zone in range(ZONES):
                    term, flags = zone * worths + which, in_zone(sets[index], zone, month)
                    total = sum_of(cards * flags)
                    gradient[worths + term] += shared * total
                    gradient[worths + terms + term] += by_term[term] * total
                    to_term = shared * weights[worths + term] + by_term[term] * weights[worths + terms + term]
                    to_cards = plus_product(to_cards, to_term, flags)
                store(worth_gradient[index], which * CARDS + start, to_cards)
