"""Every coefficient is the comparison that its label and note name, on random aliased designs.

The label is read back as a weighted sum over rows. That sum must give the coefficient from the
model's own predictions, must be estimable from the rows that occur, and must give the same figure
from statsmodels' fit of a dummy for every category.
"""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg

from analytics import fit
from analytics.dataset.dataset import as_dataset

ROWS = 700
CONTRASTS = ["simple", "deviation", "difference", "helmert", "repeated", "polynomial"]
METHODS = ["linear", "glm", "logistic", "multinomial", "cox", "discriminant"]


def design(random):
    """Inputs under random names, in a random order, and what each of them stands for."""

    def draw(*labels):
        return random.choice(labels, ROWS)

    absent = random.choice(["Absent", "No", "Zero"])
    parent, region = draw("Cable", "Fibre", absent), draw("east", "north", "west")
    served, plan = parent != absent, draw("basic", "full", "plus")
    fields = {
        "parent": parent,
        "extra": np.where(served, draw("No", "Yes"), "No service"),
        "tier": np.where(served, draw("Gold", "Silver"), "Not applicable"),
        "region": region,
        "town": np.char.add(draw("old_", "new_"), region),
        "latitude": pd.Series(region).map({"east": 0.5, "north": 2.25, "west": 1.5}),
        "plan": plan,
        "member": np.where(
            plan == random.choice(plan), random.choice(["no", "yes"]), draw("no", "yes")
        ),
        "size": random.normal(1, 1, ROWS),
    }
    roles = [role for role in random.permutation(list(fields)) if random.random() < 0.8]
    names = {
        role: f"{letter}_{role}" for letter, role in zip(draw(*"abcdefgh"), roles, strict=False)
    }
    return pd.DataFrame({names[role]: fields[role] for role in roles})


def dummies(rows, effects, levels):
    """A column for every category, and for every combination in a product."""
    own = {
        name: [(rows[name] == level) * 1.0 for level in levels[name]]
        if name in levels
        else [rows[name]]
        for name in rows
    }
    products = (parts for effect in effects for parts in product(*(own[name] for name in effect)))
    return np.column_stack([np.ones(len(rows)), *(np.prod(parts, axis=0) for parts in products)])


def outcome(method, signal, random):
    if method == "linear":
        return signal + random.normal(size=ROWS)
    if method == "glm":
        return random.poisson(np.exp(1.5 + signal / 2)) * 1.0
    if method == "cox":
        return (random.random(ROWS) < 0.8) * 1
    noisy = signal + random.logistic(size=ROWS)
    return np.digitize(noisy, [-0.7, 0.7] if method == "multinomial" else [0]).astype(str)


def settings(method, inputs, random):
    options = {"selection": random.choice(["enter", "enter", "stepwise", "backward"])}
    if random.random() < 0.5:
        options["interactions"] = list(random.choice(inputs, 2, replace=False))
    if random.random() < 0.25:
        options |= {"reference": "last", "aliased": random.choice(["duplicates", "last_by_name"])}
    if method in ("logistic", "multinomial") and random.random() < 0.6:
        options["contrast"] = random.choice(CONTRASTS)
    return options | {"glm": {"family": "poisson"}, "cox": {"time": "time"}}.get(method, {})


def printed(method, model):
    """Each term's coefficient in the last equation, and the same equation from predictions."""

    def predicted(rows):
        table = model.predict(rows.assign(time=1.0))
        if method in ("linear", "glm"):
            return table.prediction if method == "linear" else np.log(table.prediction)
        if method == "cox":
            return np.log(table.relative_risk)
        return np.log(table[f"p_{model.target.labels[-1]}"] / table["p_0"])

    if method == "discriminant":
        functions = model.tables["Fisher's classification functions"]
        return functions["1"] - functions["0"], predicted
    b = model.tables["Variables in the equation" if method == "cox" else "Coefficients"]["B"]
    return (b[model.target.labels[-1]] if b.index.nlevels > 1 else b), predicted


def part_weights(text, levels):
    """One factor of a label as its field, and weights on that field's values."""
    if found := re.fullmatch(r"(\w+) \((.+) trend\)", text):
        own = levels[found[1]]
        power = ["linear", "quadratic", "cubic", "degree 4", "degree 5"].index(found[2]) + 1
        powers = np.vander(np.arange(len(own)), power + 1, increasing=True)
        trend = powers[:, -1] - powers[:, :-1] @ np.linalg.lstsq(powers[:, :-1], powers[:, -1])[0]
        return found[1], list(zip(own, trend / np.linalg.norm(trend), strict=True))
    if not (found := re.fullmatch(r"(\w+) = (.+) \(vs (.+)\)", text)):
        return text, [(1.0, 1), (0.0, -1)]
    name, category, against = found.groups()
    own = levels[name]
    at = own.index(category)
    groups = {"the mean of all": own, "those before": own[:at], "those after": own[at + 1 :]}
    others = groups.get(against) or [
        level for level in re.split(", | or ", against) if level in own
    ]
    return name, [(category, 1), *((other, -1 / len(others)) for other in others)]


def named_rows(label, note, levels, base):
    """The rows that a label and its note name, each with its weight."""
    note, _, mixture = note.partition("with the effects of dropped terms added in")
    factors = dict(part_weights(text, levels) for text in label.split(" × "))
    held = dict(base)
    if found := re.match(r"where (.+?)(, on average|, with|, $|$)", note):
        for name, value in (phrase.split(" = ") for phrase in re.split(", | and ", found[1])):
            held[name] = [(value if name in levels else float(value), 1)]
    if found := re.search(r"on average over the categories of (\w+)", note):
        held[found[1]] = [(level, 1 / len(levels[found[1]])) for level in levels[found[1]]]
    changes = re.findall(r"(?:with|;) (.+?)(?: changing too,)? from “(.+?)” to “(.+?)”", note)
    fields, rows = held | factors, []
    for choice in product(*fields.values()):
        row = dict(zip(fields, (value for value, _ in choice), strict=True))
        is_after = all(row[name] == weights[0][0] for name, weights in factors.items())
        for names, before, after in changes:
            row |= dict.fromkeys(re.split(", | and ", names), after if is_after else before)
        rows.append((row, np.prod([weight for _, weight in choice])))
    for times, dropped in re.findall(r"(-?[\d.]+) × \[(.+?)\]", mixture):
        rows += [
            (row, weight * float(times)) for row, weight in named_rows(dropped, "", levels, base)
        ]
    return rows


def peer_estimates(method, x, frame):
    """statsmodels' coefficients for the columns of `x`, found on an orthogonal basis of them."""
    centred = x - x.mean(axis=0) * (method == "cox")
    basis = linalg.orth(centred.T)
    z = centred @ basis
    if method == "cox":
        return basis @ sm.PHReg(frame.time, z, frame.y).fit().params
    if method in ("linear", "glm"):
        family = sm.families.Poisson() if method == "glm" else sm.families.Gaussian()
        return basis @ sm.GLM(frame.y, z, family).fit().params
    return basis @ sm.MNLogit(frame.y.astype(int).to_numpy(), z).fit(disp=0).params[:, -1]


@pytest.mark.parametrize("seed", range(36))
def test_each_coefficient_is_the_comparison_that_it_names(seed):
    random, method = np.random.default_rng(seed), METHODS[seed % len(METHODS)]
    inputs = design(random)
    levels = {name: sorted(set(inputs[name])) for name in inputs if inputs[name].dtype.kind != "f"}
    mains = dummies(inputs, [(name,) for name in inputs], levels)
    signal = mains @ random.normal(0, 0.35, mains.shape[1])
    signal -= signal.mean()
    frame = inputs.assign(
        y=outcome(method, signal, random), time=random.exponential(np.exp(-signal))
    )
    options = settings(method, list(inputs), random)
    key = "logistic" if method == "multinomial" else method
    numbers = [name for name in inputs if name not in levels]
    data = as_dataset(frame)
    for name in [*numbers, *["y"] * (method == "glm")]:
        data = data.edit(name, level="continuous")
    model = fit(key, data, "y", list(inputs), **options)

    terms, (coefficients, predicted) = model.terms, printed(method, model)
    effects = [[terms.cases.names[index] for index in effect] for effect in terms.effects]
    observed = dummies(inputs, effects, levels)
    unseen = linalg.null_space(observed.T @ observed, 1e-11)
    has_peer = options["selection"] == "enter" and method != "discriminant"
    peer = peer_estimates(method, observed, frame) if has_peer else None
    base = {name: [(0.0, 1)] for name in inputs}
    for index, ranking in terms.rankings.items():
        name = terms.cases.names[index]
        is_averaged = any(
            p.input == index and p.is_contrast for c in terms.columns for p in c.parts
        )
        values = levels[name] if is_averaged else [levels[name][ranking.categories[-1]]]
        base[name] = [(value, 1 / len(values)) for value in values]

    for column in terms.columns[1:]:
        rows, weights = zip(*named_rows(column.name, column.note, levels, base), strict=True)
        rows, b = pd.DataFrame(rows), coefficients[column.name]
        if np.isnan(b):
            continue
        said = f"{column.name} {column.note} with {options}"
        assert weights @ predicted(rows) == pytest.approx(b, abs=1e-6), said
        contrast = weights @ dummies(rows, effects, levels)
        if " or " not in column.name and "taken as zero" not in column.note:  # unless it pools
            assert np.abs(contrast @ unseen).max(initial=0) < 1e-3, said
        if peer is not None:
            assert contrast @ peer == pytest.approx(b, abs=2e-3), said
