"""Hachi-hachi once more, slowly and plainly, with no code of the engine's."""

from collections import Counter

SHOUBU, SAGE, CANCEL = 48, 49, 50
CRANE, CURTAIN, MOON, RAIN_MAN, PHOENIX = 0, 8, 28, 40, 44
LIGHTS, ANIMALS = {CRANE, CURTAIN, MOON, RAIN_MAN, PHOENIX}, {4, 12, 16, 20, 24, 29, 32, 36, 41}
POETRY, BLUE = {1, 5, 9}, {21, 33, 37}
RIBBONS = POETRY | BLUE | {13, 17, 25, 42}
CHAFF = set(range(48)) - LIGHTS - ANIMALS - RIBBONS | {40, 41, 42}
SHAPES = {
    (2, 2, 2, 1): "three-pairs",
    (4, 1, 1, 1): "four-of-a-kind",
    (3, 2, 2): "triplet-and-two-pairs",
    (4, 2, 1): "one-two-four",
    (4, 3): "four-three",
}
DIVERS = {"triplet", "standing-triplet", "triplet-and-two-pairs"}
DIVERS |= {"two-triplets", "two-triplets-one-standing", "two-standing-triplets"}
ESCAPERS = {"red", "one-ribbon", "one-animal", "empty-hand"}


def card_points(cards):
    return sum(20 if one in LIGHTS else 10 if one in ANIMALS else 5 if one in RIBBONS else 1 for one in cards)


def months(cards):
    return Counter(card // 4 for card in cards)


def triplets(hand):
    return [month for month, count in months(hand).items() if count == 3]


def group_a(hand):
    shape = tuple(sorted(months(hand).values(), reverse=True))
    standing = sum(month in (3, 4, 6) or (month == 11 and PHOENIX not in hand) for month in triplets(hand))
    if shape in ((3, 1, 1, 1, 1), (3, 2, 1, 1)):
        return ("triplet", "standing-triplet")[standing]
    if shape == (3, 3, 1):
        return ("two-triplets", "two-triplets-one-standing", "two-standing-triplets")[standing]
    return SHAPES.get(shape)


def group_b(hand):
    rest = set(hand) - CHAFF
    if not rest:
        return "empty-hand"
    if rest <= RIBBONS:
        return "one-ribbon" if len(rest) == 1 else "red"
    if len(rest) == 1:
        return "one-animal" if rest <= ANIMALS else "one-light"
    return None


def teyaku(hand):
    return {group_a(hand), group_b(hand)} - {None}


def shown(hand):
    name, cards = group_a(hand), set(hand) & CHAFF if group_b(hand) else set()
    if name:
        least = {"triplet": 3, "standing-triplet": 3, "one-two-four": 1}.get(name, 2)
        cards |= {card for card in hand if months(hand)[card // 4] >= least}
    return cards


def dekiyaku(cards, options):
    cards, made = set(cards), {}
    if cards >= LIGHTS:
        made["five-lights"] = 12
    elif cards >= LIGHTS - {RAIN_MAN}:
        made["four-lights"] = 10
    if len(cards & RIBBONS - {42}) >= 7:
        made["seven-ribbons"] = 10 + (len(cards & RIBBONS) - 7 if options["further_ribbons"] else 0)
    if cards >= POETRY:
        made["poetry-ribbons"] = 7
    if cards >= BLUE:
        made["blue-ribbons"] = 7
    if options["boar_deer_butterflies"] and cards >= {20, 24, 36}:
        made["boar-deer-butterflies"] = 7
    return made


def multiplier(field, carried, options):
    """The round's multiplier, and the grand and large fields that it leaves over."""
    grand = carried[0] + len(set(field) & {RAIN_MAN, PHOENIX})
    large = carried[1] + len(set(field) & {CRANE, CURTAIN, MOON})
    if options["multiply_fields"]:
        return 4**grand * 2**large, (0, 0)
    if grand:
        return 4, (grand - 1, large)
    return (2, (0, large - 1)) if large else (1, (0, 0))


class Round:
    """`options` has the preset's keys. `player` is None once `scores`, `winner` and `ending` are known."""

    def __init__(self, deal, options, carried=(0, 0)):
        self.options, self.dealer = options, deal["dealer"]
        self.order = [(self.dealer + steps) % 3 for steps in range(3)]
        self.dealt, self.hands = ([set(hand) for hand in deal["hands"]] for _ in range(2))
        self.field, self.stock = set(deal["field"]), list(deal["stock"])
        self.captures, self.callers, self.scores = [set(), set(), set()], [], [0, 0, 0]
        self.multiplier, self.carried = multiplier(self.field, carried, options)
        self.teyaku = [{name: options["teyaku"][name] for name in teyaku(hand)} for hand in self.dealt]
        self.player, self.phase, self.pending = self.dealer, "play", None
        holders = [seat for seat in self.order if "four-three" in self.teyaku[seat]]
        if holders and options["four_three_wins"]:
            self.player, self.phase = holders[0], "four_three"

    def matches(self, card):
        return {one for one in self.field if one // 4 == card // 4}

    def worth(self, seat):
        return sum(dekiyaku(self.captures[seat], self.options).values())

    def legal(self):
        if self.phase == "play":
            return self.hands[self.player] | ({CANCEL} if self.player in self.callers else set())
        if self.phase == "pick":
            return self.matches(self.pending)
        return {SHOUBU, SAGE} if self.phase == "decide" else {SHOUBU}

    def step(self, action):
        seat = self.player
        if self.phase == "four_three":
            self.collect(seat, sum(self.teyaku[seat].values()))
            self.end("four-three", seat)
        elif action in (SHOUBU, CANCEL):
            self.settle("shoubu" if action == SHOUBU else "cancel")
        elif action == SAGE:
            self.callers.append(seat)
            self.pass_turn()
        elif self.phase == "pick":
            card, self.pending = self.pending, None
            self.place(card, {action})
        else:
            self.before, self.has_drawn = self.worth(seat), False
            self.hands[seat].remove(action)
            self.resolve(action)

    def resolve(self, card):
        if len(self.matches(card)) == 2:
            self.phase, self.pending = "pick", card
        else:
            self.place(card, self.matches(card))

    def place(self, card, taken):
        if taken:
            self.field -= taken
            self.captures[self.player] |= taken | {card}
        else:
            self.field.add(card)
        if not self.has_drawn:
            self.has_drawn = True
            self.resolve(self.stock.pop(0))
        elif self.worth(self.player) <= self.before:
            self.pass_turn()
        elif self.hands[self.player]:
            self.phase = "decide"
        else:
            self.settle("shoubu")

    def pass_turn(self):
        if any(self.hands):
            self.player, self.phase = (self.player + 1) % 3, "play"
        else:
            self.settle("sage ran out" if self.callers else "card points")

    def collect(self, seat, kan, payers=None):
        for payer in payers or [other for other in range(3) if other != seat]:
            points = int(kan * self.options["kan"] * self.multiplier)
            self.scores[seat] += points
            self.scores[payer] -= points

    def end(self, ending, winner):
        self.ending, self.winner, self.player, self.phase = ending, winner, None, "over"

    def special_case(self, points):
        if points == [88, 88, 88]:
            return "all eighty-eight", self.dealer, 10
        for seat in range(3):
            if points[seat] >= 168:
                return "double eighty-eight", seat, 10 + points[seat] - 168
        for seat in range(3):
            if (chaff := len(self.captures[seat] & CHAFF)) >= 16:
                return "sixteen chaff", seat, 12 + 2 * (chaff - 16)
        return None

    def settle(self, ending):
        points, winner = [card_points(cards) for cards in self.captures], self.player
        if ending == "card points" and (special := self.special_case(points)):
            ending, winner, kan = special
            self.collect(winner, kan)
            self.end(ending, winner)
            return
        for seat in range(3):
            self.collect(seat, sum(self.teyaku[seat].values()))
        if ending == "shoubu":
            others = list(set(self.callers) - {winner})
            self.collect(winner, self.worth(winner), others * 2 if len(others) == 1 else None)
        elif ending == "cancel":
            self.collect(winner, self.worth(winner) / 2)
        elif ending == "sage ran out":
            winner = self.callers[0]
            for seat in range(3):
                self.collect(seat, self.worth(seat) / 2)
        else:
            winner = max(self.order, key=points.__getitem__)
            for seat in range(3):
                self.scores[seat] += (points[seat] - 88) * self.multiplier
        for seat in range(3) if self.options["diving_and_escape"] else ():
            if DIVERS & self.teyaku[seat].keys():
                won = months(self.captures[seat])
                self.collect(seat, sum(won[month] == 4 for month in triplets(self.dealt[seat])))
            if ESCAPERS & self.teyaku[seat].keys() and points[seat] >= 89:
                self.collect(seat, 1)
        self.end(ending, winner)
