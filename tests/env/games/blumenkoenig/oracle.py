"""Blumenkönig once more, slowly and plainly, with no code of the engine's."""

LIGHTS, ANIMALS = {0, 8, 28, 40, 44}, {4, 12, 16, 20, 24, 29, 32, 36, 41}
RIBBONS = {1, 5, 9, 13, 17, 21, 25, 33, 37, 42}
SETS = [
    ({21, 33, 37}, 10),
    ({1, 5, 9}, 10),
    ({12, 13, 14, 15}, 10),
    ({28, 29, 30, 31}, 10),
    ({44, 45, 46, 47}, 10),
    ({20, 24, 36}, 20),
    ({0, 4, 8}, 20),
]


def card_points(cards):
    return sum(20 if one in LIGHTS else 10 if one in ANIMALS else 5 if one in RIBBONS else 1 for one in cards)


def score(cards, five_lights_add=False):
    cards = set(cards)
    total = card_points(cards) + sum(points for needed, points in SETS if needed <= cards)
    total += 30 if len(cards & RIBBONS) >= 7 else 0
    if cards >= LIGHTS:
        return total + (90 if five_lights_add else 50)
    return total + (40 if cards >= LIGHTS - {40} else 0)


class Round:
    def __init__(self, deal, rules):
        self.rules, self.leader = rules, deal["dealer"]
        self.hands = [set(hand) for hand in deal["hands"]]
        self.field, self.stock = set(deal["field"]), list(deal["stock"])
        self.captures = [set() for _ in self.hands]
        self.player, self.pending = self.leader, None

    def matches(self, card):
        return {one for one in self.field if one // 4 == card // 4}

    def legal(self):
        if self.pending is not None:
            return self.matches(self.pending)
        able = {card for card in self.hands[self.player] if self.matches(card)}
        return able if able and self.rules.must_capture else self.hands[self.player]

    def step(self, action):
        if self.pending is not None:
            card, taken, self.pending = self.pending, {action}, None
        else:
            card, taken = action, self.matches(action)
            self.hands[self.player].remove(card)
            if len(taken) == 2:
                self.pending = card
                return
        if taken:
            self.field -= taken
            self.captures[self.player] |= taken | {card}
        else:
            self.field.add(card)
        if self.stock and (self.rules.draw == "always" or not taken):
            self.hands[self.player].add(self.stock.pop(0))
        self.player = next((seat for seat in self.order(self.player + 1) if self.hands[seat]), None)

    def order(self, first):
        return [(first + steps) % len(self.hands) for steps in range(len(self.hands))]

    def scores(self):
        return [score(cards, self.rules.five_lights_add) for cards in self.captures]

    def next_leader(self):
        return max(self.order(self.leader), key=self.scores().__getitem__)
