"""Plays in which the student clicks evidence on a drawn network, and its beliefs follow."""

from collections.abc import Mapping

import numpy as np

from analytics.teaching.plays.predict.bayes.crowd import STATES, Seen
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Colour, Hotspot, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play
from analytics.teaching.textbook.predict import naive_bayes
from analytics.teaching.textbook.predict.bayes_net import Network, YesNoNode, beliefs
from analytics.words import listed

TITLES = {
    "signal": "Poor signal",
    "offer": "Rival's offer",
    "quits": "Quits",
    "complained": "Complains",
    "ticket": "Ticket",
    "contract": "Contract",
}
# In both networks one customer in ten quits, and complaints are as in the crowd.
CAUSES = {
    "signal": YesNoNode((), 0.1),
    "offer": YesNoNode((), 0.1),
    "quits": YesNoNode(("signal", "offer"), [[0.02, 0.42], [0.42, 0.82]]),
    "complained": YesNoNode(("quits",), [0.1, 0.6]),
}
CLUES = {
    "quits": YesNoNode((), 0.1),
    "contract": YesNoNode(("quits",), [0.6, 0.2]),
    "complained": CAUSES["complained"],
    "ticket": YesNoNode(("complained",), [0.01, 0.95]),
}
HALF_WIDTH, ROW = 0.43, 0.21  # of a node's card, which has a title and a row for each state
Places = Mapping[str, tuple[float, float]]


class ClickableNetwork:
    """Draws a network whose nodes are named after the play's options."""

    def __init__(self, play: Play, network: Network, places: Places) -> None:
        self.network, self.places = network, places
        self.seen = {name: seen for name, seen in play if name in network}
        self.evidence = {name: STATES[seen] for name, seen in self.seen.items() if seen in STATES}
        self.beliefs = beliefs(network, self.evidence)

    @property
    def known(self) -> str:
        facts = [f"{TITLES[name]} = {self.seen[name]}" for name in self.evidence]
        return f"Your evidence: {listed(facts)}." if facts else "You have no evidence yet."

    def panel(self, title: str, note: str = "") -> Panel:
        marks = [self.arrows(), *(mark for name in self.network for mark in self.card(name))]
        down = Axis(-2 - 1.6 * ROW, 1.6 * ROW)
        return Panel(title, Axis(-1.3, 1.3), down, marks, note=note, bare=True)

    def arrows(self) -> Segments:
        """From the foot of each parent's card to the head of its child's."""
        pairs = [(parent, name) for name, node in self.network.items() for parent in node.parents]
        x0, y0, x1, y1 = np.array([(*self.places[a], *self.places[b]) for a, b in pairs]).T
        lean = 0.3 * (x1 - x0)
        return Segments(x0 + lean, y0 - 1.5 * ROW, x1 - lean, y1 + 1.6 * ROW, arrow=True, width=2)

    def card(self, name: str) -> list[Mark]:
        (x, y), title, yes = self.places[name], TITLES[name], self.beliefs[name]
        left, right, is_known = x - HALF_WIDTH, x + HALF_WIDTH, name in self.evidence
        fill: Colour = "accent" if is_known else "faint"
        marks: list[Mark] = [
            Boxes(left, y + 0.5 * ROW, right, y + 1.5 * ROW, colour=fill),
            Label(x, y + ROW, title, bold=True, colour="paper" if is_known else "ink"),
        ]
        for state, share, middle in (("yes", yes, y), ("no", 1 - yes, y - ROW)):
            low, high = middle - ROW / 2, middle + ROW / 2
            colour: Colour = STATES[state] if name == "quits" else "muted"
            end = left + 2 * HALF_WIDTH * share
            marks += [
                Boxes(left, low, end, high, colour=colour, opacity=0.45, glide=True),
                Boxes(left, low, right, high, opacity=0, outline="muted"),
                Label(left, middle, state, side="right"),
                Label(right, middle, f"{share:.0%}", side="left", bold=state == "yes"),
            ]
            if name in self.seen:
                sets = {name: "unknown" if self.seen[name] == state else state}
                marks.append(Hotspot(left, low, right, high, f"{title}: {state}", sets))
        return marks


class ClickTheEvidence(Play):
    source = "Invented figures."

    signal: Seen = "unknown"
    offer: Seen = "unknown"
    quits: Seen = "unknown"
    complained: Seen = "unknown"

    def show(self) -> Picture:
        places = {"signal": (-0.7, 0), "offer": (0.7, 0), "quits": (0, -1), "complained": (0, -2)}
        drawn, names = ClickableNetwork(self, CAUSES, places), list(CAUSES)
        former, before = "Prior", beliefs(CAUSES, {})
        if "quits" in drawn.evidence and len(drawn.evidence) > 1:
            # Against the prior, a cause that has been explained away would still seem to rise.
            former, before = "Given only Quits", beliefs(CAUSES, {"quits": drawn.evidence["quits"]})
        rows = -np.arange(len(names))
        start, end = (np.array([one[name] for name in names]) for one in (before, drawn.beliefs))
        moves = Panel(
            "Chance of yes",
            Axis(0, 1, percent=True),
            Axis(-3.5, 0.5, ticks=[(-row, TITLES[name]) for row, name in enumerate(names)]),
            [
                Boxes(0, rows + 0.02, start, rows + 0.24, colour="muted", opacity=0.6),
                Boxes(0, rows - 0.24, end, rows - 0.02, colour="accent", glide=True),
            ],
            legend={former: "muted", "Now": "accent"},
        )
        return Picture(
            [drawn.panel("The network", "Click a yes or no. Click again to undo."), moves],
            drawn.known,
            {TITLES[name]: f"{drawn.beliefs[name]:.0%}" for name in names},
            layout="AAABB",
            code=lines_of(beliefs, "for states", "yes[name] +="),
        )


def as_naive(network: Network, target: str) -> Network:
    """What naive Bayes would learn from endless rows that follow this network."""
    given = [beliefs(network, {target: state}) for state in (0, 1)]
    inputs = {name: YesNoNode((target,), [one[name] for one in given]) for name in network}
    return inputs | {target: YesNoNode((), beliefs(network, {})[target])}


class CountItTwice(Play):
    source = "Invented figures."

    contract: Seen = "unknown"
    complained: Seen = "unknown"
    ticket: Seen = "unknown"

    def show(self) -> Picture:
        places = {
            "quits": (0, 0),
            "contract": (-0.75, -1),
            "complained": (0.75, -1),
            "ticket": (0, -2),
        }
        true = ClickableNetwork(self, CLUES, places)
        naive = ClickableNetwork(self, as_naive(CLUES, "quits"), places)
        return Picture(
            [naive.panel("Naive Bayes"), true.panel("The true network")],
            true.known,
            {
                "Quits, by naive Bayes": f"{naive.beliefs['quits']:.0%}",
                "Quits, in truth": f"{true.beliefs['quits']:.0%}",
            },
            layout="AB",
            code=lines_of(naive_bayes.posteriors),
        )
