"""Measures a page's layout: what scrolls sideways, what is clipped, and how small its type is."""

SCREENS = {390: 844, 1366: 768, 1920: 1080}
EACH_TEXT = """
const texts = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
for (let node; (node = walker.nextNode());) {
    const parent = node.parentElement, range = new Range();
    range.selectNode(node);
    const box = range.getBoundingClientRect();
    const isSeen = parent.checkVisibility({ visibilityProperty: true }) && box.width
        && !parent.closest(".visually-hidden, option, .ag-root-wrapper, mjx-container, .toast, #tip");
    if (node.data.trim() && isSeen) texts.push({ parent, box, range, text: node.data.trim().slice(0, 50) });
}
"""
# Only a wide table, a tree or lines of code may scroll sideways, within their own card.
FAULTS = (
    "() => {"
    + EACH_TEXT
    + """
const faults = [], root = document.documentElement;
if (root.scrollWidth > root.clientWidth) faults.push(`the page is ${root.scrollWidth} px wide`);
const MAY_SCROLL = ".table-scroll:not(:has(.leaderboard)), .tree, pre, .file-lines";
for (const { parent, box, range, text } of texts) {
    const lines = parent.closest("pre") ? 1 : range.getClientRects().length;
    if (lines > Math.max(2, range.toString().length / 3)) faults.push(`crushed: ${text}`);
    for (let frame = parent; frame && !frame.matches(MAY_SCROLL); frame = frame.parentElement) {
        if (frame !== root && getComputedStyle(frame).overflowX === "visible") continue;
        const { left, right } = frame.getBoundingClientRect();
        if (box.left < left - 1.5 || box.right > right + 1.5) faults.push(`clipped: ${text}`);
    }
}
const sample = document.body.appendChild(document.createElement("span"));
for (const control of document.querySelectorAll("select")) {
    if (!control.checkVisibility()) continue;
    const style = getComputedStyle(control), text = control.selectedOptions?.[0]?.text ?? control.value;
    sample.textContent = text;
    const { fontWeight, fontSize, fontFamily } = style;
    Object.assign(sample.style, { position: "fixed", whiteSpace: "pre", fontWeight, fontSize, fontFamily });
    const room = control.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    if (sample.offsetWidth > room + 2) faults.push(`clipped in its box: ${text}`);
}
sample.remove();
return [...new Set(faults)];
}"""
)
SMALLEST_FIGURE = (
    "() => {"
    + EACH_TEXT
    + """
const size = (element) => {
    const { a, b } = element.getScreenCTM?.() ?? { a: element.currentCSSZoom, b: 0 };
    return parseFloat(getComputedStyle(element).fontSize) * Math.hypot(a, b);
};
return texts.filter(({ parent, text }) => /\\d/.test(text) && !parent.closest("sup, tspan[dy]"))
    .map(({ parent, text }) => [Math.round(size(parent) * 10) / 10, text]).sort(([a], [b]) => a - b)[0];
}"""
)
CHARTS_FIT = """() => [...document.querySelectorAll("chalk-chart")].every((chart) =>
    !chart.checkVisibility()
    || chart.querySelector(".main-svg")?.getAttribute("width") == chart.clientWidth)"""


def resize(page, width):
    page.set_viewport_size({"width": width, "height": SCREENS.get(width, 720)})
    wait_for_charts(page)


def wait_for_charts(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.wait_for_function(CHARTS_FIT)


def layout_faults(page, widths=tuple(SCREENS)):
    """By width. The page is left at the usual one."""
    found = {}
    for width in widths:
        resize(page, width)
        if faults := page.evaluate(FAULTS):
            found[width] = faults
    resize(page, 1366)
    return found


def smallest_figure_when_presenting(page):
    """Its size in pixels on a projector, and its text."""
    page.locator(".present-toggle").click()
    resize(page, 1920)
    found = page.evaluate(SMALLEST_FIGURE)
    page.locator(".present-toggle").click()
    resize(page, 1366)
    return found
