"""Writes each row's time, event, entry, stratum and weight, and the concordance of scores with them."""

from typing import Any

import numpy as np
import pandas as pd

from analytics.methods.equations.counterpart import held_out
from analytics.methods.survival.concordance import concordance
from analytics.methods.survival.model import SurvivalModel
from analytics.pycode import DATA, RawCode, Script, literal


def write_lifetimes(code: Script, model: SurvivalModel) -> None:
    """Defines `lifetimes_of`, and keeps the rows of `train` and `test` that have one."""
    method, variables = model.method, model.training.extra_variables
    table = code.tables[DATA]

    def number(name: str) -> str:
        column, variable = f"rows[{literal(name)}]", variables[name]
        if variable.calendar or any(isinstance(own, pd.Timestamp) for own in variable.categories):
            return f"days({column})"
        if name in table and table[name].dtype.kind == "m":
            return f"{column} / pd.Timedelta(days=1)"
        return f"{column}.astype(float)"

    times = {"time": method.time, "entry": method.entry, "origin": method.origin}
    texts = {role: number(name) for role, name in times.items() if name}
    if any(text.startswith("days") for text in texts.values()):
        code.write(
            """
            def days(dates):
                return (dates - pd.Timestamp(0, tz=dates.dt.tz)) / pd.Timedelta(days=1)
            """
        )
        code.blank()
    code.write(
        '''
        def lifetimes_of(rows):
            """When each row had its event or was censored."""
            event = rows[target] == $event
        ''',
        event=model.target.categories[model.training.positive],
    )
    for role, text in texts.items():
        code.write_inside(f"{role} = $text", text=RawCode(text))
    if method.censor_at:
        code.write_inside(
            "time = time.mask(time.isna() & ~event, $end)  # when watching stopped",
            end=method.censor_time(model.time_field),
        )
    since = "({} - origin).round(9)" if method.origin else "{}"
    columns: dict[str, Any] = {"time": since.format("time"), "event": "event"}
    columns |= {"entry": since.format("entry")} if method.entry else {}
    if method.strata:
        is_boolean = any(isinstance(own, bool) for own in variables[method.strata].categories)
        # lifelines would take a stratum of True for a mask.
        columns["stratum"] = f"rows[{literal(method.strata)}]" + ".astype(float)" * is_boolean
    columns |= {"weight": "rows[weight]"} if code.is_weighted else {}
    code.write_inside("columns = $columns", columns={k: RawCode(v) for k, v in columns.items()})
    kept = '.query("entry < time")' * bool(method.entry)
    code.write_inside(f"return pd.DataFrame(columns).dropna(){kept}")
    code.blank()

    parts = filter(None, (model.training, held_out(model)))
    if all(
        method.has_lifetime(cases.but(positive=model.training.positive)).all() for cases in parts
    ):
        return
    code.comment("Rows that were never known to be at risk are left out.")
    if method.strata and variables[method.strata].is_category:
        code.write("test = test[test[$name].isin(train[$name])]", name=method.strata)
    code.write("train = train.loc[lifetimes_of(train).index]")
    code.write("test = test.loc[lifetimes_of(test).index]")


def write_concordance(code: Script, model: SurvivalModel) -> None:
    """Defines `figures`. The script has `coefficients`, and the matrices `X` and `X_test`."""
    method, cases = model.method, held_out(model)
    rows, matrix = ("test", "X_test") if cases else ("train", "X")
    cases = (cases or model.terms.cases).but(positive=model.training.positive)
    cases = cases.take(method.has_lifetime(cases))
    if np.isnan(concordance(method.lifetimes(cases), model.log_risks(cases.x))):
        return
    code.begin("Judge it")
    code.comment("Of two rows, how often the one whose event came first has the higher risk.")
    code.write(f"judged = lifetimes_of({rows}).assign(risk=({matrix} @ coefficients).round(10))")
    if not (method.entry or method.strata or code.is_weighted):
        code.use("lifelines.utils", "concordance_index")
        code.write(
            'concordance = concordance_index(judged["time"], -judged["risk"], judged["event"])'
        )
    else:
        code.comment("lifelines' concordance_index knows nothing of strata, entries or weights.")
        weights = 'row.weight * others["weight"]' if code.is_weighted else "np.ones(len(others))"
        code.write(
            """
            right = pairs = 0
            for row in judged[judged["event"]].itertuples():
                censored_then = (judged["time"] == row.time) & ~judged["event"]
                others = judged[(judged["time"] > row.time) | censored_then]
            """
        )
        if method.entry:
            code.write_inside('others = others[others["entry"] < row.time]')
        if method.strata:
            code.write_inside('others = others[others["stratum"] == row.stratum]')
        code.write_inside(f"counts = {weights}")
        code.write_inside('right += counts @ (1 + np.sign(row.risk - others["risk"])) / 2')
        code.write_inside("pairs += counts.sum()")
        code.write("concordance = right / pairs")
    code.write('figures = {"Concordance": concordance}')
    code.write("print(pd.Series(figures).round(3).to_string())")
