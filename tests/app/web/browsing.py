"""A person at the page."""

import contextlib
import time
from itertools import combinations

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SMALL, SIDEWAYS = (PHONE | {"viewport": {"width": w, "height": h}} for w, h in ((360, 640), (844, 390)))

NEXT = """() => {
  const has = (selector) => document.querySelector(selector);
  if (has("#dialog[open]")) return "dialog";
  if (has("#notice:not([hidden])")) return false;
  return has("#actions a") ? "over" : has("#felt button, #actions [data-action]") ? "move" : false;
}"""
BOXES = """() => {
  const onFelt = ".spread .card, .pile, .hand.fanned, .plate".replace(/(^|, )/g, "$1#felt ");
  const parts = document.querySelectorAll(`${onFelt}, #match > header > *, #status, #actions > *`);
  const box = (element) => ((r) => [r.left, r.top, r.right, r.bottom])(element.getBoundingClientRect());
  const flat = (element) => {  // in the felt's plane, since the box around a tilted shape is too large
    if (!element.closest("#felt")) return box(element);
    let [x, y] = [0, -5000];
    for (let one = element; one.id !== "felt"; one = one.offsetParent) {
      [x, y] = [x + one.offsetLeft, y + one.offsetTop];
    }
    return [x, y, x + element.offsetWidth, y + element.offsetHeight];
  };
  const seen = [...parts].filter((one) => one.offsetWidth && one.offsetHeight);
  const boxes = seen.map((one) => [one.className || one.id, box(one), flat(one)]);
  return { boxes, size: [innerWidth, innerHeight], width: document.documentElement.scrollWidth };
}"""


class Person:
    def __init__(self, browser, url, device=DESKTOP, calm=True):
        self.context = browser.new_context(**device, reduced_motion="reduce" if calm else "no-preference")
        self.page, self.errors, self.device = self.context.new_page(), [], device
        self.page.set_default_timeout(180_000)  # a bot may have to be compiled
        self.page.on(
            "console",
            lambda message: message.type in ("error", "warning") and self.errors.append(message.text),
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(url)

    def press(self, target):
        target = (
            self.page.get_by_role("button", name=target, exact=True) if isinstance(target, str) else target
        )
        target.tap() if "has_touch" in self.device else target.click()

    def open_table(self, button="Play", name=None, **settings):
        if name:
            self.page.get_by_label("Your name").fill(name)
        for key, value in settings.items():
            self.page.select_option(f"#new-table [name={key}]", str(value))
        self.press(button)

    def waiting_for(self):
        return self.page.evaluate(NEXT)

    def next(self):
        deadline = time.monotonic() + 180
        while not (found := self.waiting_for()):  # wait_for_function needs eval, which the page forbids
            self.page.wait_for_timeout(10)
            assert time.monotonic() < deadline and not self.errors, self.errors
        return found

    def act(self, found):
        if found == "dialog":
            assert self.page.locator("#dialog").evaluate("box => box.scrollWidth <= box.clientWidth")
            self.press(self.page.locator("#dialog .main"))
            return
        choice = self.page.locator("#felt button, #actions [data-action]").last
        is_card = choice.get_attribute("data-card")
        self.press(choice)
        if is_card and "has_touch" in self.device:
            self.press(self.page.locator("#felt .chosen"))

    def to_own_move(self):
        while (found := self.next()) == "dialog":
            self.act(found)
        return found

    def play_to_the_end(self):
        moves = 0
        while self.to_own_move() != "over":
            self.check_layout()
            self.act("move")
            moves += 1
        self.check_layout()
        return moves

    def check_layout(self):
        found = self.page.evaluate(BOXES)
        width, height = self.device["viewport"].values()
        assert found["size"] == [width, height] and found["width"] <= width
        for name, (left, top, right, bottom), _ in found["boxes"]:
            assert 0 <= left < right <= width and 0 <= top < bottom <= height, name
        for (one, _, a), (other, _, b) in combinations(found["boxes"], 2):
            assert min(a[2], b[2]) - max(a[0], b[0]) <= 1 or min(a[3], b[3]) - max(a[1], b[1]) <= 1, (
                one,
                a,
                other,
                b,
            )


@contextlib.contextmanager
def person(*arguments, **options):
    someone = Person(*arguments, **options)
    with contextlib.closing(someone.context):
        yield someone
        assert someone.errors == []
