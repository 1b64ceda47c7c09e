"""The codes of Koi-Koi's afterstates, and the digits that each is made of."""

import itertools
from typing import Any

import numpy as np

from hanafuda_env.cards import DECK
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine.afterstates import ROUNDS_CAP, code_writer
from hanafuda_env.engine.bits import MONTHS
from hanafuda_env.engine.jit import Array
from hanafuda_env.games.common.card_locations import (
    MONTH_SIZE,
    PLACE,
    PLACES,
    THREE_CARD_DIGITS,
    month_codes,
)
from hanafuda_env.games.common.digits import FLAG, Digit, Digits, up_to
from hanafuda_env.games.koikoi.state import HAND_SIZE, TURNS

# Where the cards lie.

# A card's place, as the mover sees it. WON are its own captures, and LOST the opponent's.
UNSEEN, HAND, FIELD, WON, LOST = range(BASIC_PLACES := 5)
# The codes of yaku tell three more places apart. A card is IN_REACH if it is in the hand or on the field,
# with a match in the other. It is SAFE if also its month has no unseen card, so that nobody else can take
# it. An UNSEEN_MATCH is an unseen card with a match on the field.
IN_REACH, SAFE, UNSEEN_MATCH = range(BASIC_PLACES, PLACES)

# A *sign* is a hint from the opponent's play that it holds no card of a month. It left the month on the field
# and played another (IGNORED), did so twice or for mere plains (SPURNED), or captured nothing instead
# (PASSED_OVER); or it laid a card of the month there itself (DISCARDED).
NO_SIGN, IGNORED, SPURNED, PASSED_OVER, DISCARDED = range(SIGNS := 5)


def _month_patterns() -> Array:
    """[month, its cards' places as digits in base BASIC_PLACES, sign]: the pattern.

    Swapping plains leaves a pattern the same. A sign matters only while a card of the month is unseen.
    """
    patterns = np.zeros((MONTHS, BASIC_PLACES**MONTH_SIZE, SIGNS), np.int16)
    arrangements = (digits[::-1] for digits in itertools.product(range(BASIC_PLACES), repeat=MONTH_SIZE))
    captured_in_pairs = [
        (arrangement, places)
        for arrangement, places in enumerate(arrangements)
        if places.count(WON) % 2 == places.count(LOST) % 2 == 0
    ]
    for month in range(MONTHS):
        cards = DECK[MONTH_SIZE * month : MONTH_SIZE * (month + 1)]
        names = ["plain" if card.kind == "plain" else card.name for card in cards]
        numbers: dict[Any, int] = {}
        for arrangement, places in captured_in_pairs:
            cards_and_places = tuple(sorted(zip(names, places, strict=True)))
            for sign in range(SIGNS):
                matters = UNSEEN in places and (sign != DISCARDED or FIELD in places)
                key = cards_and_places, sign if matters else NO_SIGN
                patterns[month, arrangement, sign] = numbers.setdefault(key, len(numbers))
    return patterns


MONTH_PATTERNS = _month_patterns()
# [one of a month's entries there]: its four cards' places, and its sign.
PLACES_AND_SIGN = (
    np.indices((BASIC_PLACES,) * MONTH_SIZE + (SIGNS,)).reshape(MONTH_SIZE + 1, -1).T[:, [3, 2, 1, 0, 4]]
)

# The counts leave out the rain man, who is worth less than the other four lights.
LIGHTS_DIGITS = Digits(won=up_to(4), lost=up_to(4), in_reach=up_to(2), rain_man=PLACE)
ANIMALS_DIGITS = RIBBONS_DIGITS = Digits(won=up_to(8), lost=up_to(8))
PLAINS_DIGITS = Digits(won=up_to(13), lost=up_to(13))

# The threats. A seat *needs* a card if capturing it would raise its yaku total. An *out* is a card that
# would make such a capture if it were played or turned now. Either is *big* if its yaku pays BIG_YAKU points.

BIG_YAKU = 3
TURNS_PER_STAGE = 4
STAGE = Digit(TURNS // TURNS_PER_STAGE)  # how far the round has gone

# The outs in the hand are a SURE_OUT if there are two, or if the opponent cannot take the match of one.
NO_OUT, RISKY_OUT, SURE_OUT = range(_KINDS_OF_OUT := 3)
OUTS_DIGITS = Digits(
    unseen=up_to(5),
    in_hand=Digit(_KINDS_OF_OUT),
    big_in_hand=FLAG,
    big_unseen=FLAG,
    before_stock=FLAG,  # this turn's stock card is still to come
    stage=STAGE,
)
# Of the unseen cards. The opponent is unlikely to hold those of a month that it has ignored.
OPPONENT_OUTS_DIGITS = Digits(likely=up_to(5), unlikely=up_to(2), big_likely=up_to(3), turns_left=up_to(7))
NEEDS_DIGITS = Digits(unseen=up_to(3), on_field=FLAG, in_hand=FLAG, are_big=FLAG, stage=STAGE)

# The stakes.

# [a lead's size]: its *band*. Each point up to 12 has its own, and then the bands grow ever wider.
_BAND_WIDTHS = [1] * 13 + [2] * 8 + [4] * 8 + [16] * 4
BAND_OF_SIZE = np.repeat(np.arange(len(_BAND_WIDTHS)), _BAND_WIDTHS)
LEVEL = len(_BAND_WIDTHS) - 1  # the band of a lead of 0, once those of negative leads are put first
LEAD_BANDS = 2 * LEVEL + 1

# The *pace* is the band of 2 * lead / sqrt(rounds to play), since a lead counts for less the more rounds can
# undo it. A match that is over has its result instead.
MATCH_LOST, MATCH_DRAWN, MATCH_WON = range(LEAD_BANDS, PACES := LEAD_BANDS + 3)

TURN_DIGITS = Digits(turn=Digit(TURNS), before_stock=FLAG, total_rose=FLAG)
CALLS_DIGITS = Digits(own=up_to(4), opponent=up_to(4))
TOTALS_DIGITS = Digits(own=up_to(15), opponent=up_to(15))
OWN_STOP_DIGITS = Digits(pace=Digit(PACES), can_stop=FLAG)

THREE_CARD_YAKU = {
    "viewing": ["curtain", "moon", "sake cup"],
    "ino_shika_cho": ["boar", "deer", "butterflies"],
    "poetry_ribbons": "poetry ribbons",
    "blue_ribbons": "blue ribbons",
}

CODEBOOK = Codebook(
    2 * HAND_SIZE,  # each card in the hand may have two to pick from
    *month_codes(MONTH_PATTERNS, "each card's place, and the opponent's sign", PLACES_AND_SIGN),
    *(THREE_CARD_DIGITS.code(name, "each of the three cards' places") for name in THREE_CARD_YAKU),
    LIGHTS_DIGITS.code("lights", "how many are won, lost and in reach; the rain man"),
    ANIMALS_DIGITS.code("animals", "how many each side has"),
    RIBBONS_DIGITS.code("ribbons", "how many each side has"),
    PLAINS_DIGITS.code("plains", "how many each side has"),
    OUTS_DIGITS.code("outs", "the seat's ways to raise its total next, and the stage"),
    OPPONENT_OUTS_DIGITS.code("opponent_outs", "the opponent's ways, and its turns left"),
    NEEDS_DIGITS.code("needs", "where the cards lie that the seat is one short of, and the stage"),
    NEEDS_DIGITS.code("opponent_needs", "the same for the opponent"),
    TURN_DIGITS.code(
        "turn",
        "the turn, whether its stock card is to come, and whether the total rose",
    ),
    CALLS_DIGITS.code("calls", "each side's koi-koi calls"),
    TOTALS_DIGITS.code("totals", "each side's yaku total"),
    OWN_STOP_DIGITS.code(
        "pace_after_stop",
        "the pace or result after the seat's least stop, and if it is open now",
    ),
    Code("pace_after_opponent_stop", PACES, "the same after the opponent's least stop"),
    Code("pace", LEAD_BANDS, "the lead divided by the root of the rounds to play"),
    Code("ending", ROUNDS_CAP + LEAD_BANDS, "the rounds to play; in the last, the lead"),
)
COLUMN, WIDTH = CODEBOOK.columns(), CODEBOOK.width
FIRST_CODES = CODEBOOK.first_codes().astype(np.int32)
write_code = code_writer(FIRST_CODES)
