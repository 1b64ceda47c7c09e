"""Gardening once more, slowly and plainly, with no code of the engine's. It also keeps what each seat saw."""

from itertools import combinations

BIRDS = {0, 4, 12, 29, 41}
RED, BLUE, POETRY = {13, 17, 25, 42}, {21, 33, 37}, {1, 5, 9}
CURTAIN, BRIDGE, BUTTERFLIES, BOAR, MOON, CUP, DEER, RAIN_MAN, SWALLOW, PHOENIX = (
    8,
    16,
    20,
    24,
    28,
    32,
    36,
    40,
    41,
    44,
)


def month(card):
    return set(range(card - card % 4, card - card % 4 + 4))


class Round:
    """`ask(options)` gives the mover's choice, and `luck` the outcome of a shuffle or a blind draw."""

    def __init__(self, deal, max_turns, ask, luck):
        self.hands, self.stock = [set(hand) for hand in deal["hands"]], list(deal["stock"])
        self.seats = range(len(self.hands))
        self.gardens, self.shelves = [set() for _ in self.seats], [set() for _ in self.seats]
        self.known = [[set() for _ in self.seats] for _ in self.seats]  # by who knows, then by who holds
        self.max_turns, self.ask, self.luck = max_turns, ask, luck
        self.player, self.turns, self.buried, self.ending, self.winner = deal["dealer"], 0, [], None, None
        self.open, self.spent = set(), set()
        self.draw()

    def gain(self, seat, cards, witnesses):
        self.hands[seat] |= cards
        for witness in self.seats if seat in self.open else witnesses:
            self.known[witness][seat] |= cards

    def lose(self, seat, cards):
        self.hands[seat] -= cards
        for known in self.known:
            known[seat] -= cards

    def draw(self):
        card = self.stock.pop(0)
        self.gain(self.player, {card}, self.seats if card in self.buried else ())
        self.buried = [one for one in self.buried if one != card]
        for shelf in self.shelves:
            for seat in self.seats:
                if not self.stock and BRIDGE in shelf and self.gardens[seat] >= {17, 18, 19}:
                    shelf.remove(BRIDGE)
                    self.plant(seat, {BRIDGE})

    def plantings(self):
        hand, garden = sorted(self.hands[self.player]), self.gardens[self.player]
        return {
            frozenset(cards)
            for size in (1, 2, 3, 4)
            for cards in combinations(hand, size)
            if set(cards) <= month(cards[0])
            and (size >= 3 or (size == 2 and BIRDS & set(cards)) or garden & month(cards[0]))
        }

    def plant(self, seat, cards):
        garden = self.gardens[seat]
        garden |= cards
        if cards & BIRDS and RAIN_MAN in garden and not cards >= {RAIN_MAN, SWALLOW}:
            garden.remove(RAIN_MAN)
            self.shelves[seat].add(RAIN_MAN)
        self.open = set()
        if any(month(card) <= garden for card in garden):
            self.ending, self.winner = "win", seat

    def plant_from_hand(self, cards):
        self.lose(self.player, cards)
        self.plant(self.player, cards)

    def end_turn(self):
        self.turns, self.spent = self.turns + 1, set()
        if not self.stock or self.turns == self.max_turns:
            self.ending = "cut_off" if self.stock else "exhausted"
        else:
            self.player = (self.player + 1) % len(self.seats)
            self.draw()

    def pick(self, cards):
        return self.ask(cards) if cards else None

    def opponent(self, able):
        seats = {
            50 + (seat - self.player - 1) % len(self.seats): seat
            for seat in self.seats
            if seat != self.player and able(seat)
        }
        return seats[self.ask(set(seats))] if len(seats) > 1 else next(iter(seats.values()), None)

    def unshelve(self, cards):
        for shelf in self.shelves:
            shelf -= cards

    def pass_card(self, giver, taker, card):
        witnesses = self.seats if self.open & {giver, taker} else (giver, taker)
        self.lose(giver, {card})
        self.gain(taker, {card}, witnesses)
        for seat in set(self.seats) - set(witnesses):
            self.known[seat][giver] = set()

    def shelve(self, card):
        me, own = self.player, set(self.shelves[self.player])
        others = set().union(*self.shelves) - own
        self.lose(me, {card})
        self.shelves[me].add(card)
        if card in self.spent:
            return
        self.spent.add(card)
        if card in RED | BLUE | POETRY and (chosen := self.pick(others if card in BLUE else own)) is not None:
            cards = own & month(chosen) if card in POETRY else {chosen}
            self.unshelve(cards)
            self.gain(me, cards, self.seats)
        elif card == CURTAIN and (chosen := self.pick(own | others)) is not None:
            self.unshelve({chosen})
            self.stock.append(chosen)
            self.buried.append(chosen)
        elif card == BOAR:
            chosen = self.pick(
                {
                    one
                    for garden in self.gardens
                    for one in garden
                    if not (one in month(MOON) and MOON in garden)
                }
            )
            for seat in self.seats:
                self.shelves[seat] |= self.gardens[seat] & {chosen}
                self.gardens[seat] -= {chosen}
        elif card == PHOENIX and (seat := self.opponent(lambda seat: seat not in self.open)) is not None:
            self.open.add(seat)
            self.gain(seat, self.hands[seat], self.seats)
        elif card == BUTTERFLIES and (seat := self.opponent(self.hands.__getitem__)) is not None:
            chosen = self.ask(self.hands[seat]) if seat in self.open else self.luck("steal", self.hands[seat])
            self.pass_card(seat, me, chosen)
            self.pass_card(me, seat, self.ask(self.hands[me]))
        elif card == DEER and (most := max(len(shelf - {DEER}) for shelf in self.shelves)):
            cards = set().union(*(shelf for shelf in self.shelves if len(shelf - {DEER}) == most)) - {DEER}
            self.unshelve(cards)
            self.stock, self.buried = self.luck("shuffle", {*self.stock, *cards}), []
        elif card == RAIN_MAN:
            self.unshelve({card})
            self.plant(me, {card})
        elif card == BRIDGE:
            seat = self.opponent(lambda seat: True)
            self.unshelve({card})
            self.shelves[seat].add(card)
        elif card == CUP and self.stock:
            self.draw()
