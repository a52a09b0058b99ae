"""Drives the stage of a Learn tab, and measures what its pictures leave out."""

OMITTED = """() => [...document.querySelectorAll("chalk-panel")].flatMap(({ drawing }) => drawing.omitted)"""
IS_DRAWN = """() => [...document.querySelectorAll("chalk-picture")].every((picture) =>
    picture.isCurrent && !picture.refreshing && !picture.gliding
    && [...picture.querySelectorAll("chalk-panel")].every(({ drawing, plot }) =>
        drawing?.width === plot.clientWidth && drawing.height === plot.clientHeight))
    && document.querySelector("chalk-panel")"""
PLACE = """(panel, [x, y]) => {
    const { left, top } = panel.plot.getBoundingClientRect();
    return [left + panel.drawing.x(x), top + panel.drawing.y(y)];
}"""


class Stage:
    def __init__(self, page):
        self.page = page
        self.wait()

    def wait(self):
        self.page.wait_for_function(IS_DRAWN)
        return self

    def go(self, index):
        self.page.locator(f"[data-go='{index}']").click()
        return self.wait()

    def press(self, name):
        self.page.locator("chalk-stage").get_by_role("button", name=name, exact=True).click()
        return self.wait()

    def slide(self, option, value):
        self.page.locator(f"chalk-stage input[name={option}]:visible").fill(str(value))
        return self.wait()

    def seek_end(self):
        """Go to a film's last frame. Gives whether this step has a film."""
        if (scrubber := self.page.locator("[data-scrub]")).is_visible():
            scrubber.fill(scrubber.get_attribute("max"))
            self.wait()
        return scrubber.is_visible()

    def place(self, x, y, panel=0):
        """Where a position on a panel's axes is on the screen."""
        return self.page.locator("chalk-panel").nth(panel).evaluate(PLACE, [x, y])

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)
        self.page.mouse.up()
        return self.wait()

    def knob(self, index=0):
        box = self.page.locator(".knob").nth(index).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    @property
    def figures(self):
        names, values = (self.page.locator(f".readings-strip {tag}") for tag in ("dt", "dd"))
        return dict(zip(names.all_inner_texts(), values.all_inner_texts(), strict=True))

    @property
    def caption(self):
        return self.page.locator(".caption").inner_text()

    @property
    def points(self):
        return self.page.locator("chalk-picture").evaluate("(picture) => picture.points")

    @property
    def omitted(self):
        """The labels that were cut short or left out for lack of room."""
        return self.page.evaluate(OMITTED)
