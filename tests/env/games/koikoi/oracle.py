"""A slow, plain second statement of Koi-Koi. It shares no code and no data with the package."""

from collections import Counter
from types import SimpleNamespace

STOP, KOIKOI = 48, 49

CURTAIN, MOON, SAKE_CUP, RAIN_MAN, LIGHTNING = 8, 28, 32, 40, 43
LIGHTS = {0, CURTAIN, MOON, RAIN_MAN, 44}
ANIMALS = {4, 12, 16, 20, 24, 29, SAKE_CUP, 36, 41}
POETRY, BLUE = {1, 5, 9}, {21, 33, 37}
RIBBONS = POETRY | BLUE | {13, 17, 25, 42}
PLAINS = set(range(48)) - LIGHTS - ANIMALS - RIBBONS
BOAR_DEER_BUTTERFLIES = {24, 36, 20}

CLASSIC = {
    "rounds": 6,
    "first_dealer": "cards",
    "four_of_a_month": 6,
    "four_pairs": 6,
    "double_from": 8,
    "double_after_koikoi": True,
    "koikoi_bonus": 0,
    "multiply_from": "never",
    "max_koikoi": "unlimited",
    "exhausted_points": 0,
    "exhausted_passes_deal": False,
    "start_score": 0,
    "loser_pays": False,
    "end_at_zero": False,
    "sake_cup_is_plain": False,
    "viewing_yaku": True,
    "viewing_spoiled_by": (),
    "further_ribbon_points": 0,
    "further_animal_points": 0,
    "month_yaku_points": 0,
    "redeal_field_pairs": False,
    "field_lights_multiply": False,
    "first_multiplier": 2,
    "max_koikoi_shared": False,
    "exhausted_to_best_yaku": False,
    "min_points": 0,
    "months": tuple(range(1, 13)),
    "hand_size": 8,
    "field_size": 8,
}
BONUS = CLASSIC | {
    "first_dealer": "months",
    "double_from": "never",
    "double_after_koikoi": False,
    "koikoi_bonus": 1,
}
JAPAN = BONUS | {
    "rounds": 8,
    "first_dealer": "random",
    "four_of_a_month": "redeal",
    "four_pairs": 0,
    "multiply_from": 4,
    "exhausted_points": 1,
    "start_score": 30,
    "loser_pays": True,
    "end_at_zero": True,
    "sake_cup_is_plain": True,
}
BGA = CLASSIC | {
    "redeal_field_pairs": True,
    "field_lights_multiply": True,
    "double_from": 7,
    "start_score": 50,
    "loser_pays": True,
}
PRESETS = {"classic": CLASSIC, "bonus": BONUS, "japan": JAPAN, "bga": BGA}


def options(preset, needs=(5, 5, 10), **changes):
    """`needs` are the animals, ribbons and plains that make a yaku."""
    return SimpleNamespace(preset=preset, needs=needs, **PRESETS[preset] | changes)


def month(card):
    return card // 4


def month_counts(cards):
    return sorted(Counter(map(month, cards)).values())


def yaku(rules, cards, called=False, round=0):
    cards, found = set(cards), {}
    japan = rules.preset == "japan"
    lights, animals, ribbons = len(cards & LIGHTS), len(cards & ANIMALS), len(cards & RIBBONS)
    plains = len(cards & PLAINS) + (rules.sake_cup_is_plain and SAKE_CUP in cards)

    if lights == 5:
        found["goko"] = 10
    elif lights == 4 and RAIN_MAN in cards:
        found["ame-shiko"] = 7
    elif lights == 4:
        found["shiko"] = 8
    elif lights == 3 and RAIN_MAN not in cards:
        found["sanko"] = 5

    if cards >= BOAR_DEER_BUTTERFLIES:
        found["ino-shika-cho"] = 5 + rules.further_animal_points * (animals - 3)

    if rules.viewing_yaku and SAKE_CUP in cards and not cards & set(rules.viewing_spoiled_by):
        for name, sight in (("hanami", CURTAIN), ("tsukimi", MOON)):
            if sight in cards:
                found[name] = (3 if called else 1) if japan else 5

    all_six = cards >= POETRY | BLUE
    if all_six:
        found["kasane"] = 10 if japan else 10 + rules.further_ribbon_points * (ribbons - 6)
    if japan or not all_six:
        for name, three in (("akatan", POETRY), ("aotan", BLUE)):
            if cards >= three:
                found[name] = 5 + rules.further_ribbon_points * (ribbons - 3)

    for name, count, need in zip(
        ("tane", "tanzaku", "kasu"), (animals, ribbons, plains), rules.needs, strict=True
    ):
        if count >= need:
            found[name] = 1 + count - need

    if rules.month_yaku_points and sum(month(card) == round % 12 for card in cards) == 4:
        found["tsukifuda"] = rules.month_yaku_points
    return found


def luck(rules, hand):
    """What the rules say of a dealt hand: its points (0 for an ordinary one), or "redeal"."""
    if 4 in month_counts(hand):
        return rules.four_of_a_month
    if month_counts(hand) == [2, 2, 2, 2]:
        return rules.four_pairs
    return 0


def is_dealt_again(rules, hands, field):
    lucks = [luck(rules, hand) for hand in hands]
    if rules.redeal_field_pairs and month_counts(field) == [2, 2, 2, 2]:
        return True
    return 4 in month_counts(field) or "redeal" in lucks or all(lucks)


def multiplier(rules, dealt_field):
    return max(1, len(LIGHTS & set(dealt_field))) if rules.field_lights_multiply else 1


def stop_points(rules, total, own_calls, other_calls, multiplier=1):
    if rules.multiply_from != "never" and own_calls >= rules.multiply_from:
        points = total * (own_calls - rules.multiply_from + rules.first_multiplier)
    else:
        points = total + rules.koikoi_bonus * own_calls
    if rules.double_from != "never" and total >= rules.double_from:
        points *= 2
    if rules.double_after_koikoi and other_calls:
        points *= 2
    return points * multiplier if points * multiplier >= rules.min_points else 0


class Match:
    """A match on the given deals, one a round. `seen` counts the branches of the rules that it took."""

    def __init__(self, rules, deals):
        self.rules, self.deals = rules, deals
        self.scores = [rules.start_score] * 2
        self.round, self.dealer = 0, None
        self.seen = Counter()
        self._deal()

    def yaku(self, seat):
        return yaku(self.rules, self.captures[seat], self.calls[seat] > 0, self.round)

    def total(self, seat):
        return sum(self.yaku(seat).values())

    def legal_actions(self):
        if self.player is None:
            return []
        if self.phase == "play":
            return sorted(self.hands[self.player])
        if self.phase == "take":
            return self._matches(self.pending)
        return [STOP] if self.phase == "lucky" else [STOP, KOIKOI]

    def winners(self):
        return [seat for seat in (0, 1) if self.scores[seat] == max(self.scores)]

    def step(self, action):
        assert action in self.legal_actions()
        seat = self.player
        if self.phase == "lucky":
            self.seen["lucky hand"] += 1
            self._end_round(seat, luck(self.rules, self.hands[seat]), next_dealer=seat)
        elif action == STOP:
            self._stop(seat)
        elif action == KOIKOI:
            self.calls[seat] += 1
            self._pass_turn()
        elif self.phase == "play":
            self.total_before, self.turned = self.total(seat), False
            self.hands[seat].remove(action)
            self._lay(action)
        else:
            self.field.remove(action)
            self.captures[seat] |= {action, self.pending}
            self.pending = None
            self._go_on()

    def _deal(self):
        deal = self.deals[self.round]
        assert not is_dealt_again(self.rules, deal["hands"], deal["field"])
        self.dealer = deal.get("dealer", self.dealer)
        self.hands = [set(hand) for hand in deal["hands"]]
        self.field, self.stock = set(deal["field"]), list(deal["stock"])
        self.multiplier = multiplier(self.rules, self.field)
        self.captures, self.calls, self.pending = [set(), set()], [0, 0], None
        self.player, self.phase = self.dealer, "play"
        for seat in (0, 1):
            if luck(self.rules, self.hands[seat]):
                self.player, self.phase = seat, "lucky"

    def _matches(self, card):
        return sorted(other for other in self.field if month(other) == month(card))

    def _lay(self, card):
        matches = self._matches(card)
        self.seen[f"{'stock' if self.turned else 'hand'} card meets {len(matches)}"] += 1
        if len(matches) == 2:
            self.phase, self.pending = "take", card
            return
        if matches:
            self.field -= set(matches)
            self.captures[self.player] |= {card, *matches}
        else:
            self.field.add(card)
        self._go_on()

    def _go_on(self):
        seat = self.player
        if not self.turned:
            self.turned = True
            self._lay(self.stock.pop(0))
        elif self.total(seat) <= self.total_before:
            self._pass_turn()
        elif not self.hands[seat]:
            self.seen["stop with an empty hand"] += 1
            self._stop(seat)
        elif (sum(self.calls) if self.rules.max_koikoi_shared else self.calls[seat]) == self.rules.max_koikoi:
            self.seen["stop at the limit of calls"] += 1
            self._stop(seat)
        else:
            self.phase = "decide"

    def _pass_turn(self):
        if any(self.hands):
            self.player, self.phase = 1 - self.player, "play"
        elif self.rules.exhausted_to_best_yaku and (self.total(0) or self.total(1)):
            self.seen["exhausted with yaku"] += 1
            self._stop(max((self.dealer, 1 - self.dealer), key=self.total))
        else:
            self.seen["exhausted"] += 1
            next_dealer = 1 - self.dealer if self.rules.exhausted_passes_deal else self.dealer
            self._end_round(self.dealer, self.rules.exhausted_points, next_dealer)

    def _stop(self, seat):
        self.seen.update([*self.yaku(seat), f"stop after {self.calls[seat]} calls"])
        calls = self.calls[seat], self.calls[1 - seat]
        points = stop_points(self.rules, self.total(seat), *calls, self.multiplier)
        self._end_round(seat, points, next_dealer=seat)

    def _end_round(self, winner, points, next_dealer):
        self.scores[winner] += points
        if self.rules.loser_pays:
            self.scores[1 - winner] -= points
        if self.round + 1 == self.rules.rounds:
            self.player = None
        elif self.rules.end_at_zero and min(self.scores) <= 0:
            self.seen["early end"] += 1
            self.player = None
        else:
            self.round, self.dealer = self.round + 1, next_dealer
            self._deal()
