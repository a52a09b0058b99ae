"""Offers the holder of the private link whatever browsers did in this folder without it."""

from dash import ALL, ctx, html

from analytics.classroom import syllabus
from analytics.words import count, listed_names, quoted
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.owners.finding import guests
from analytics.workspace.owners.merging import bring_in
from analytics.workspace.practice import Practice
from analytics.workspace.user import User
from components.server.context import current_user, require_link, visitor, workspace
from components.shell.navigation import notify, redraw
from components.shell.page import lesson_pages
from components.widgets import Children, button, confirm_button, note, on_click, on_confirm

PUT_OFF = "guests put off"  # the name of a setting
ABOUT = (
    "This was done without your private link: in another browser, at another address, or before "
    "cookies were cleared. Bringing it in replaces nothing of yours."
)
QUESTION = "Move this into your own work? The browser that made it will no longer have it."
NOW_SEALED = " It kept its test rows sealed, so the seal is now on for all your data."


def guest_work_offer() -> Children:
    """It stays folded after "Not now", until there is another guest."""
    if not (visitor().has_link and (owners := guests(workspace().store))):
        return None
    rows = [
        html.Li(
            [
                html.Div([html.Div(line) for line in _describe(User(workspace(), owner))]),
                confirm_button("Bring it in", {"guest-work": owner}, QUESTION, "primary"),
            ]
        )
        for owner in owners
    ]
    title = html.Summary(f"Earlier work in this folder ({len(owners)})")
    return html.Details(
        [title, note(ABOUT), html.Ul(rows), button("Not now", "guest-work-later")],
        open=not set(owners) <= set(current_user().setting(PUT_OFF, [])),
        id="guest-work",
        className="card guest-work",
    )


def _describe(guest: User) -> list[Children]:
    """A line for each kind of work, with the newest names first."""
    names = {
        "data set": [data.name for data in reversed(guest.datasets.all())],
        "model": [entry.name for entry in reversed(guest.board.all())],
    }
    lines: list[Children] = [
        [html.Strong(count(len(own), kind)), f": {listed_names(own)}"]
        for kind, own in names.items()
        if own
    ]
    if tried := Practice(guest).progress():
        slugs = {id.partition("/")[0] for id in tried}
        lessons = listed_names(page.title for page in lesson_pages().values() if page.slug in slugs)
        lines.append([html.Strong(count(len(tried), "exercise")), lessons and f" in {lessons}"])
    if items := len((report := MyReport(guest)).ids()):
        title = f", {quoted(report.title)}" if report.title.strip() else ""
        lines.append([html.Strong("My report"), f"{title}: {count(items, 'item')}"])
    if guest.setting(syllabus.SETTING):
        lines.append("An arrangement of the lessons")
    return lines


@on_confirm({"guest-work": ALL})
def bring_in_guest_work() -> None:
    require_link()
    user = current_user()
    was_sealed = user.board.seals.is_on
    redraw()  # first, so that work which another tab has brought in leaves the list
    bring_in(user, ctx.triggered_id["guest-work"])
    notify("That work is now with yours." + NOW_SEALED * (user.board.seals.is_on != was_sealed))


@on_click("guest-work-later")
def put_off() -> None:
    require_link()
    current_user().save_setting(PUT_OFF, guests(workspace().store))
    redraw()
