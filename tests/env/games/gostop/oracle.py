"""Go-Stop once more, slowly and plainly, with no code of the engine's."""

STOP, GO, EMPTY_TURN, DECLARE = 48, 49, 50, 51
RAIN_MAN, CUP = 40, 32
LIGHTS, ANIMALS = {0, 8, 28, 40, 44}, {4, 12, 16, 20, 24, 29, 32, 36, 41}
RIBBONS, DOUBLES = {1, 5, 9, 13, 17, 21, 25, 33, 37, 42}, {43, 45}
SINGLES = set(range(48)) - LIGHTS - ANIMALS - RIBBONS - DOUBLES
SETS = [({4, 12, 29}, 5), ({1, 5, 9}, 3), ({13, 17, 25}, 3), ({21, 33, 37}, 3)]


def of_month(month, cards):
    return {one for one in cards if one // 4 == month}


class Pile:
    """Captured cards, with the sake cup in one role."""

    def __init__(self, cards, role):
        self.lights = len(cards & LIGHTS)
        self.animals = len(cards & ANIMALS) - (CUP in cards and role == "junk")
        self.junk = len(cards & SINGLES) + 2 * len(cards & DOUBLES) + 2 * (CUP in cards and role != "animal")
        self.score = {3: 2 if RAIN_MAN in cards else 3, 4: 4, 5: 15}.get(self.lights, 0)
        self.score += max(0, self.animals - 4) + max(0, len(cards & RIBBONS) - 4) + max(0, self.junk - 9)
        self.score += sum(points for needed, points in SETS if needed <= cards)


def piles(cards, cup_counts_as_both):
    return [Pile(set(cards), role) for role in (["both"] if cup_counts_as_both else ["animal", "junk"])]


def card_score(cards, cup_counts_as_both=False):
    return max(pile.score for pile in piles(cards, cup_counts_as_both))


class Round:
    """`player` is None once it is over; then `winner`, `paid` and `carry` say what passes to the match."""

    def __init__(self, deal, rules, carry=1):
        self.rules, self.carry, self.dealer = rules, carry, deal["dealer"]
        self.hands = [set(hand) for hand in deal["hands"]]
        self.field, self.stock = set(deal["field"]), list(deal["stock"])
        self.players = players = len(self.hands)
        self.threshold = {2: 7, 3: 3}[players] if rules.threshold == "usual" else rules.threshold
        self.limit = {2: 7, 3: 5}[players] if rules.pibak_limit == "usual" else rules.pibak_limit
        self.captures = [set() for _ in range(players)]
        self.goes, self.doublings, self.empty_turns, self.ppeoks, self.paid = (
            [0] * players for _ in range(5)
        )
        self.needs = [self.threshold] * players
        self.callers, self.stack_owners, self.shaken_months = [], {}, set()
        self.turn, self.winner, self.pending, self.flipped = 0, None, None, None
        self.script = self.play_round()
        self.step(None)

    def step(self, action):
        self.player, self.phase, self.legal = next_question(self.script, action)

    def order(self):
        return [(self.dealer + steps) % self.players for steps in range(self.players)]

    def others(self, seat):
        return [other for other in range(self.players) if other != seat]

    def scores(self):
        return [card_score(cards, self.rules.cup_counts_as_both) for cards in self.captures]

    def turns_left(self, seat):
        return len(self.hands[seat]) + self.empty_turns[seat]

    def play_round(self):
        """Yields (seat, phase, legal actions) at each decision, and is sent the answer."""
        for seat in self.order():
            if any(len(of_month(month, self.hands[seat])) == 4 for month in range(12)):
                yield seat, "chongtong", {STOP}
                points = self.rules.chongtong_points
                return self.win_flat(seat, self.threshold if points == "threshold" else points)
        while self.stock:
            seat = (self.dealer + self.turn) % self.players
            yield from self.play_turn(seat)
            if self.ppeoks[seat] == 3:
                return self.win_flat(seat, self.threshold)
            if (score := self.scores()[seat]) >= self.needs[seat]:
                if not self.turns_left(seat) or (yield seat, "decide", {STOP, GO}) == STOP:
                    return self.stop(seat)
                self.goes[seat] += 1
                self.needs[seat] = score + 1
                self.callers.append(seat)
            self.turn += 1
        self.carry = min(self.rules.carry_cap, 2 * self.carry)

    def declaration(self, seat, month):
        counts = len(of_month(month, self.hands[seat])), len(of_month(month, self.field))
        if counts == (3, 0) and month not in self.shaken_months:
            return "shake"
        if counts == (3, 1) or (counts == (2, 2) and self.rules.pair_bombs != "off"):
            return "bomb"
        return None

    def choose(self, seat):
        """Returns the hand cards that the seat puts down: one, a bomb's, or none."""
        hand = self.hands[seat]
        while True:
            legal = hand | {DECLARE + month for month in range(12) if self.declaration(seat, month)}
            action = yield seat, "play", legal | ({EMPTY_TURN} if self.empty_turns[seat] else set())
            if action == EMPTY_TURN:
                self.empty_turns[seat] -= 1
                return set()
            if action < DECLARE:
                return {action}
            month = action - DECLARE
            cards = of_month(month, hand)
            if self.declaration(seat, month) == "bomb":
                self.empty_turns[seat] += len(cards) - 1
                self.doublings[seat] += len(cards) == 3 or self.rules.pair_bombs == "doubling"
                return cards
            self.doublings[seat] += 1
            self.shaken_months.add(month)
            if not self.rules.shake_any_time:
                return {(yield seat, "shake", cards)}

    def play_turn(self, seat):
        self.steals = self.stack_steals = 0
        cards = yield from self.choose(seat)
        self.hands[seat] -= cards
        played = picked = None
        if len(cards) > 1:
            self.capture(seat, cards | of_month(min(cards) // 4, self.field))
            self.steals += 1
        elif cards:
            (played,) = cards
            if self.rules.pick_before_turning and len(of_month(played // 4, self.field)) == 2:
                picked = yield from self.pick(seat, played)
        flipped = self.stock.pop(0)
        if played is not None and played // 4 == flipped // 4:
            self.resolve_together(seat, played, flipped)
        else:
            if played is not None:
                self.flipped = flipped
                yield from self.resolve_alone(seat, played, picked)
                self.flipped = None
            yield from self.resolve_alone(seat, flipped)
        self.steals += not self.field
        if not self.stock or (self.rules.each_last_turn and not self.turns_left(seat)):
            self.steals, self.stack_steals = 0, self.stack_steals * self.rules.stacks_always_steal
        for _ in range(self.steals + self.stack_steals):
            self.steal(seat)

    def pick(self, seat, card):
        self.pending = card
        picked = yield seat, "pick", of_month(card // 4, self.field)
        self.pending = None
        return picked

    def resolve_alone(self, seat, card, picked=None):
        matches = of_month(card // 4, self.field)
        if len(matches) == 2:
            matches = {(yield from self.pick(seat, card)) if picked is None else picked}
        if len(matches) == 3:
            self.stack_steals += (
                self.rules.own_stack_steals if self.stack_owners.get(card // 4) == seat else 1
            )
        if matches:
            self.capture(seat, matches | {card})
        else:
            self.field.add(card)

    def resolve_together(self, seat, played, flipped):
        matches, own_turn = of_month(played // 4, self.field), self.turn // self.players
        extras = self.rules.side_payments == "all"
        if len(matches) == 1:
            self.field |= {played, flipped}
            self.stack_owners[played // 4] = seat
            self.ppeoks[seat] += 1
            if own_turn == 0 and self.rules.side_payments != "none":
                self.collect(seat, self.threshold)
            if own_turn == 1 and self.ppeoks[seat] == 2 and extras:
                self.collect(seat, 2 * self.threshold)
        else:
            self.capture(seat, matches | {played, flipped})
            self.steals += 1
            if matches and own_turn == 0 and extras:
                self.collect(seat, self.threshold)

    def capture(self, seat, cards):
        self.field -= cards
        self.captures[seat] |= cards

    def steal(self, seat):
        for other in self.others(seat):
            if junk := self.captures[other] & SINGLES or self.captures[other] & DOUBLES:
                self.captures[other].remove(min(junk))
                self.captures[seat].add(min(junk))

    def pay(self, loser, winner, points):
        self.paid[loser] -= points
        self.paid[winner] += points

    def collect(self, seat, points):
        for other in self.others(seat):
            self.pay(other, seat, points)

    def win_flat(self, seat, points):
        self.collect(seat, points * self.carry)
        self.winner, self.carry = seat, 1

    def share(self, winner, won, loser, lost):
        rules, goes = self.rules, self.goes[winner]
        if rules.no_captures_exempt and not self.captures[loser]:
            return 0
        share = (won.score + (goes if rules.late_goes_add else min(goes, 2))) * 2 ** max(0, goes - 2)
        if rules.third_go_drops_points and goes >= 3:
            share = won.score * 2 ** (goes - 2)
        share *= 2 ** self.doublings[winner] * self.carry
        if won.animals >= 7 and (rules.meongtta_for_all or not lost.animals):
            share *= 2
        if won.junk >= 10 and (0 if rules.pibak_at_zero else 1) <= lost.junk <= self.limit:
            share *= 2
        if won.lights >= 3 and not lost.lights:
            share *= 2
        if self.players == 3 and "double" in rules.gobak_of_three and loser == self.liable(winner):
            share *= 2
        return share

    def liable(self, winner):
        callers = [seat for seat in self.callers if seat != winner] or [None]
        return callers[0 if self.rules.first_go_pays else -1]

    def shares(self, winner, won):
        both = self.rules.cup_counts_as_both
        return {
            loser: min(self.share(winner, won, loser, lost) for lost in piles(self.captures[loser], both))
            for loser in self.others(winner)
        }

    def stop(self, winner):
        roles = piles(self.captures[winner], self.rules.cup_counts_as_both)
        offers = [self.shares(winner, won) for won in roles if won.score >= self.needs[winner]]
        shares = max(offers, key=lambda offer: sum(offer.values()))
        liable = self.liable(winner)
        if liable is not None and (self.players == 2 or "both" in self.rules.gobak_of_three):
            shares = {liable: sum(shares.values()) * (2 if self.players == 2 else 1)}
        for loser, share in shares.items():
            self.pay(loser, winner, share)
        self.winner, self.carry = winner, 1


def next_question(script, answer):
    try:
        return script.send(answer)
    except StopIteration:
        return None, "over", set()
