"""The codes of Gardening's afterstates, and the digits that each is made of."""

from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine.afterstates import code_writer
from hanafuda_env.engine.bits import CARDS
from hanafuda_env.games.common.card_locations import COUNT_PATTERNS, PLACES, month_codes, month_patterns
from hanafuda_env.games.common.digits import FLAG, Digit, Digits, between, up_to
from hanafuda_env.games.gardening.afterstates.places import BURIED, THEIR_HAND, UNSEEN
from hanafuda_env.games.gardening.state import EFFECTS, HAND_LIMIT

MONTH_PATTERNS = month_patterns(
    [UNSEEN if place in (THEIR_HAND, BURIED) else place for place in range(PLACES)]
)

# The months that the mover, or they, are likeliest to complete.
OWN_RANKS, THEIR_RANKS = ("best", "second", "third"), ("best", "second")

# *Tools* are hand cards whose effect moves other cards. Red and poetry ribbons fetch from a seat's own shelf,
# and blue ones from another's.
TOOLS_DIGITS = Digits(
    red_ribbons=up_to(2),
    blue_ribbons=up_to(2),
    poetry_ribbons=up_to(2),
    boar=FLAG,
    curtain=FLAG,
    butterflies=FLAG,
    deer=FLAG,
)
THEIR_TOOLS_DIGITS = Digits(
    red_or_poetry_ribbon=FLAG,
    blue_ribbon=FLAG,
    boar=FLAG,
    unseen_blue_ribbons=up_to(3),
    unseen_red_or_poetry_pairs=up_to(3),
)

# The *reach* is how the mover can get a whole month. A side's *last cards* are those that its hand and its
# garden lack of a month of which they have three.
REACH_DIGITS = Digits(
    has_whole_month=FLAG,
    last_card_from_own_shelf=FLAG,
    last_card_from_their_shelf=FLAG,
    rest_by_poetry_ribbon=FLAG,
    hand_size=between(HAND_LIMIT - 1, HAND_LIMIT + 1),  # it may shelve only above the limit
    turn_over=FLAG,
)
# Where their last cards lie.
THREATS_DIGITS = Digits(on_their_shelf=FLAG, on_own_shelf=FLAG, in_hand=FLAG, unseen=up_to(2), turn_over=FLAG)

# A move's kind is the effect that it sets off or the phase that it is made in, which share their numbers.
MOVE_DIGITS = Digits(kind=Digit(EFFECTS), hand_size=up_to(9))
STOCK_DIGITS = Digits(size=up_to(39), turn_over=FLAG)
SHELVES_DIGITS = Digits(own=up_to(11), theirs=up_to(11))
OPPONENT_DIGITS = Digits(
    hand_size=Digit(HAND_LIMIT + 1),
    known_cards=Digit(HAND_LIMIT + 1),
    pairs_in_garden=up_to(3),
    its_hand_open=FLAG,
    own_hand_open=FLAG,
)

CODEBOOK = Codebook(
    CARDS - HAND_LIMIT - 1,  # the curtain's choices, with all other cards on the shelves
    *month_codes(MONTH_PATTERNS, "each card's place"),
    *(
        Code(
            f"own_{rank}",
            COUNT_PATTERNS,
            f"of the seat's {rank} month, how many of its cards are in each place",
        )
        for rank in OWN_RANKS
    ),
    *(Code(f"their_{rank}", COUNT_PATTERNS, f"the same for the opponents' {rank}") for rank in THEIR_RANKS),
    TOOLS_DIGITS.code(
        "tools",
        "the hand's ribbons by colour, and its boar, curtain, butterflies and deer",
    ),
    THEIR_TOOLS_DIGITS.code(
        "their_tools",
        "the opponents' known ribbons and boar, and how many ribbons are unseen",
    ),
    REACH_DIGITS.code(
        "reach",
        "the ways in which the seat can fetch a month's rest, and whether it may shelve",
    ),
    THREATS_DIGITS.code("threats", "where the cards lie that the opponents are one short of"),
    MOVE_DIGITS.code("move", "the effect or the kind of move, and the hand's size"),
    STOCK_DIGITS.code("stock", "its size, and whether the turn is over"),
    SHELVES_DIGITS.code("shelves", "how many cards the seat's holds, and the others'"),
    OPPONENT_DIGITS.code(
        "opponent",
        "the named or next opponent's hand, known cards and garden; the open hands",
    ),
)
COLUMN = CODEBOOK.columns()
write_code = code_writer(CODEBOOK.first_codes())
