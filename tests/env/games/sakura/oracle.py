"""Sakura once more, slowly and plainly, with no code of the engine's."""

GAJI, NOVEMBER, HIKI = 43, 10, 48
BRIGHTS = {0, 8, 28, 44}
RIBBONS = {1, 5, 9, 21, 33, 37, 13, 17, 25, 42, 45}
ANIMALS = {4, 12, 16, 20, 24, 29, 32, 36, 40, 41}
YAKU = {
    "drinking": {8, 28, 32},
    "spring": {0, 4, 8},
    "poetry-ribbons": {1, 5, 9},
    "blue-ribbons": {21, 33, 37},
    "grass-ribbons": {13, 17, 25},
    "blue-month-animals": {20, 32, 36},
    "grass-month-animals": {12, 16, 24},
    "boar-geese-deer": {24, 29, 36},
}
TURNS = {2: 8, 3: 7, 4: 5, 5: 4, 6: 3, 7: 3}


def month(number):
    return set(range(4 * number, 4 * number + 4))


def card_points(cards):
    return sum(
        20 if one in BRIGHTS else 10 if one in RIBBONS else 5 if one in ANIMALS else 0 for one in cards
    )


def yaku(cards):
    return {name: 50 for name, needed in YAKU.items() if needed <= set(cards)}


def settle(piles):
    """Each side's score, from each side's cards."""
    values = [sum(yaku(pile).values()) for pile in piles]
    return [card_points(pile) - (sum(values) - own) for pile, own in zip(piles, values, strict=True)]


class Round:
    """`play` is the round from top to bottom. It yields each decision and is sent the action."""

    def __init__(self, deal, rules):
        self.rules, self.dealer = rules, deal["dealer"]
        self.hands = [set(hand) for hand in deal["hands"]]
        self.field, self.stock = set(deal["field"]), list(deal["stock"])
        self.players = len(self.hands)
        self.sides = self.players // rules.side_size
        self.captures = [set() for _ in self.hands]
        self.claimant, self.claim, self.aside = None, set(), set()
        self.decisions = self.play()
        self.step(None)

    def step(self, action):
        try:
            self.phase, self.pending, self.legal = self.decisions.send(action)
        except StopIteration:
            self.player = None

    def take(self, seat, cards):
        self.captures[seat] |= cards
        self.field -= cards
        self.hands[seat] -= cards

    def play(self):
        for cards in map(month, range(12)):
            if cards <= self.field:
                assert not self.rules.redeal_whole_month
                self.take(self.dealer, cards)
        if self.rules.remove_dealt_gaji and GAJI in self.field:
            self.field.remove(GAJI)
            self.aside = {GAJI}
        each = 12 if self.players == 2 and self.rules.play_out_stock else TURNS[self.players]
        for turn in range(each * self.players):
            self.player = (self.dealer + turn) % self.players
            if self.hands[self.player]:
                yield from self.hand_step()
            card = self.stock.pop(0)
            if card == GAJI and self.rules.wild_from_stock:
                yield from self.wild("wild_stock")
            else:
                yield from self.match(card, "pick_stock")
        if self.claim:
            self.take(
                self.claimant, set(self.field) if self.rules.claim_takes_all else self.field & self.claim
            )

    def hand_step(self):
        hand = self.hands[self.player]
        hikis = {n for n in range(12) if month(n) <= hand | self.field and len(month(n) & hand) >= 2}
        action = yield "play", None, hand | {HIKI + n for n in hikis}
        if action >= HIKI:
            self.take(self.player, month(action - HIKI))
        elif action == GAJI:
            hand.remove(GAJI)
            yield from self.wild("wild_hand")
        elif self.rules.automatic_hiki and action // 4 in hikis and len(month(action // 4) & hand) == 3:
            self.take(self.player, month(action // 4))
        else:
            hand.remove(action)
            yield from self.match(action, "pick_hand")

    def match(self, card, phase):
        mates = self.field & month(card // 4)
        if len(mates) == 2:
            mates = {(yield phase, card, mates)}
        if mates:
            self.take(self.player, mates | {card})
        else:
            self.field.add(card)

    def wild(self, phase):
        while self.field:
            target = yield phase, GAJI, set(self.field)
            cards = month(target // 4)
            others = [seat for seat in range(self.players) if seat != self.player]
            owners = [seat for seat in others if cards - self.field <= self.hands[seat]]
            if owners:
                self.take(owners[0], cards)
                continue
            if target // 4 != NOVEMBER:
                self.claimant, self.claim = self.player, cards
            whole = target // 4 == NOVEMBER and len(cards & self.field) == 3
            self.take(self.player, cards if whole else {GAJI, target})
            return
        self.field.add(GAJI)

    def piles(self):
        return [set().union(*self.captures[side :: self.sides]) for side in range(self.sides)]

    def points(self):
        """By seat, its side's score."""
        return settle(self.piles()) * self.rules.side_size

    def next_dealer(self):
        order = [(self.dealer + steps) % self.players for steps in range(self.players)]
        return max(order, key=self.points().__getitem__)

    def gains(self):
        """By seat, what the round adds to the match's score."""
        if not self.rules.count_wins:
            return self.points()
        best, second = sorted(settle(self.piles()), reverse=True)[:2]
        wins = 3 if best - second >= 100 else 2 if best - second >= 50 else 1
        return [wins * ((seat - self.next_dealer()) % self.sides == 0) for seat in range(self.players)]
