"""Koi-Koi's state, its compiled rules, and the numbers of its actions, phases and events."""

import numpy as np

from hanafuda_env.cards import card_set, to_bits
from hanafuda_env.engine.bits import BYTES, CARDS, MONTHS
from hanafuda_env.engine.jit import compiled
from hanafuda_env.engine.state import state_dtype

HAND_SIZE = FIELD_SIZE = 8  # the usual sizes, and the largest that rules may set
TURNS = 2 * HAND_SIZE
MAX_YAKU = 32
BLOCK = 16  # yaku that are worked on at once

LIGHTS, PLAINS = to_bits(card_set("lights")), to_bits(card_set("plains"))

STOP, KOIKOI = 48, 49

PHASES = ("play", "pick_hand", "pick_stock", "decide", "lucky", "over")
PLAY, PICK_HAND, PICK_STOCK, DECIDE, LUCKY, OVER = range(len(PHASES))

EVENTS = (
    *("draw", "deal", "play", "turn", "lay", "capture", "yaku"),
    *("koikoi", "stop", "bonus", "lucky", "exhausted", "score"),
)
DREW, DEALT, PLAYED, TURNED, LAID, CAPTURED, MADE_YAKU = range(1, 8)
CALLED, STOPPED, GOT_BONUS, SHOWED_LUCKY, EXHAUSTED, SCORED = range(8, len(EVENTS) + 1)

BONUSES = ("own koi-koi", "big total", "opponent's koi-koi", "field lights", "too few points")
OWN_CALLS, BIG_TOTAL, OPPONENT_CALLED, FIELD_LIGHTS, TOO_FEW_POINTS = range(len(BONUSES))

LUCKY_HANDS = ("four of a month", "four pairs")
FOUR_OF_A_MONTH, FOUR_PAIRS = range(len(LUCKY_HANDS))

DEALER_DRAWS = ("cards", "months", "random")
BY_CARDS, BY_MONTHS, AT_RANDOM = range(len(DEALER_DRAWS))

REDEAL = -1  # in place of a lucky hand's points
NEVER = 1 << 40  # in place of a threshold

# Under `field_lights_multiply`, `shown` also holds the lights that were dealt to the field.
STATE = state_dtype(
    2,
    [
        ("turn", np.int64),  # turns finished in this round
        ("calls", np.int64, (2,)),  # koi-koi calls in this round
        ("totals", np.int64, (2,)),  # yaku totals, as of each seat's last turn or call
        ("played", np.int64, (2,)),  # cards that have left each hand
        ("passed_over", np.int64, (2,)),  # field cards that lay there when a seat played and took nothing
        # Field cards that lay there when a seat played another month, unless it has played theirs since;
        # and those that it left so twice, or for a capture of plains.
        ("ignored", np.int64, (2,)),
        ("spurned", np.int64, (2,)),
    ],
)

_BY_YAKU = (np.int64, (MAX_YAKU,))
_ODDS = (np.float32, (HAND_SIZE + 1, CARDS + 1, CARDS + 1))
TALLIED = ("cards", "required", "unless", "further")  # the sets of each yaku whose cards are counted
TALLY = len(TALLIED) * BLOCK
RULES = np.dtype(
    [
        # [block, byte of a set of cards, its value]: how many of those cards are in each set of each yaku.
        # The byte after the last stands for the round's month, and counts for the yaku that follows it.
        ("tallies", np.int8, (MAX_YAKU // BLOCK, BYTES + 1, 256, TALLY)),
        ("sizes", np.int8, (MAX_YAKU // BLOCK, TALLY)),  # the tally of the whole deck
        # Narrow copies of the columns below, of which more fit in a register.
        ("narrow_need", np.int8, (MAX_YAKU,)),  # out of reach where there is no yaku
        ("narrow_points", np.int32, (2, MAX_YAKU)),  # before and after a call
        ("narrow_each_further", np.int32, (MAX_YAKU,)),
        ("has_rivals", np.int32, (MAX_YAKU,)),
        ("deck", np.uint8, (CARDS,)),  # the cards in play, and then the others
        ("deck_size", np.int64),
        ("hand_size", np.int64),
        ("field_size", np.int64),
        ("yaku_count", np.int64),
        ("cards", np.int64, (MONTHS, MAX_YAKU)),  # by the round's month, for the yaku that follows it
        ("need", *_BY_YAKU),
        ("required", *_BY_YAKU),
        ("unless", *_BY_YAKU),
        ("points", *_BY_YAKU),
        ("after_koikoi", *_BY_YAKU),
        ("further", *_BY_YAKU),
        ("each_further", *_BY_YAKU),
        ("rivals", *_BY_YAKU),  # the set of the other yaku in its group
        ("replaces", *_BY_YAKU),
        ("card_points", np.int64, (48,)),
        ("lucky_points", np.int64, (len(LUCKY_HANDS),)),
        ("first_dealer", np.int64),
        ("double_from", np.int64),
        ("double_after_koikoi", np.int64),
        ("koikoi_bonus", np.int64),
        ("multiply_from", np.int64),
        ("max_koikoi", np.int64),
        ("exhausted_points", np.int64),
        ("exhausted_passes_deal", np.int64),
        ("start_score", np.int64),
        ("loser_pays", np.int64),
        ("end_at_zero", np.int64),
        ("redeal_field_pairs", np.int64),
        ("field_lights_multiply", np.int64),
        ("first_multiplier", np.int64),
        ("max_koikoi_shared", np.int64),
        ("exhausted_to_best_yaku", np.int64),
        ("min_points", np.int64),
        ("usual_yaku", np.int64),  # the median price, by which bots judge the size of a lead
        ("at_least", *_ODDS),  # for the bots; strategy/yaku_odds.py makes both
        ("decides", *_ODDS),
    ],
    align=True,
)


@compiled
def opponent(seat: int) -> int:
    return 1 - seat
