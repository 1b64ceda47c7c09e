"""A person at the page."""

import contextlib
import re
import time
from pathlib import Path

from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SMALL, SIDEWAYS = (PHONE | {"viewport": {"width": w, "height": h}} for w, h in ((320, 640), (844, 390)))

NEXT = """() => {
  const has = (selector) => document.querySelector(selector);
  if (has("#dialog[open]")) return "dialog";
  if (has("#notice:not([hidden])")) return false;
  return has("#actions a") ? "over" : has("#felt button, #actions [data-action]") ? "move" : false;
}"""
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text("utf-8")
PATIENCE_MS = 180_000  # a bot may have to be compiled

expect.set_options(timeout=PATIENCE_MS)


class Person:
    def __init__(
        self, browser, url, device=DESKTOP, calm=True, script="", expected="closed before the connection"
    ):
        """`expected` matches what the browser may report without a fault."""
        self.context = browser.new_context(**device, reduced_motion="reduce" if calm else "no-preference")
        self.page, self.errors, self.device = self.context.new_page(), [], device
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.add_init_script(script)

        def note(message):
            if message.type in ("error", "warning") and not re.search(expected, message.text):
                self.errors.append(message.text)

        self.page.on("console", note)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(url)

    def press(self, target):
        target = (
            self.page.get_by_role("button", name=target, exact=True) if isinstance(target, str) else target
        )
        if "has_touch" not in self.device:
            target.click()
            return
        # The page would drop a tap that came right after another, and near it.
        self.page.locator("h1").first.dispatch_event("click", {"detail": 1, "clientX": -99})
        target.tap()

    def open_table(self, button="Play", name=None, **settings):
        if name:
            self.page.get_by_label("Your name").fill(name)
        for key, value in settings.items():
            self.page.select_option(f"#new-table [name={key}]", str(value))
        self.press(button)

    def waiting_for(self):
        return self.page.evaluate(NEXT)

    def next(self):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (found := self.waiting_for()):  # wait_for_function needs eval, which the page forbids
            self.page.wait_for_timeout(10)
            assert time.monotonic() < deadline and not self.errors, self.errors
        return found

    def act(self, found):
        if found == "dialog":
            assert self.page.locator("#dialog .body").evaluate("box => box.scrollWidth <= box.clientWidth")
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

    def layout_faults(self):
        return self.page.evaluate(LAYOUT_FAULTS)

    def check_layout(self):
        faults = self.layout_faults()
        assert not faults, faults


@contextlib.contextmanager
def person(*arguments, **options):
    someone = Person(*arguments, **options)
    with contextlib.closing(someone.context):
        yield someone
        assert someone.errors == []
