"""Which code is the event, and which fields are the time and the entry: right, or asked."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.duration.hazard_regression import PHReg

from analytics import InputError, Partition, fit, read_table
from analytics.dataset.dataset import as_dataset
from analytics.errors import Ambiguous

# The field's name, the censored code, the event's code, and any labels for those.
CLEAR = [
    ("status", 0, 1, None),
    ("status", 1, 2, None),
    ("status", False, True, None),
    ("status", "No", "YES", None),
    ("status", "Alive", "Dead", None),
    ("status", "censored", "graduated", None),
    ("status", "no event", "event", None),
    ("status", "Relapse-free", "Relapse", None),
    ("status", "censored", "not censored", None),
    ("status", "0:LIVING", "1:DECEASED", None),
    ("status", 2, 1, ("Alive", "Dead")),
    ("status", 2, 1, ("No", "Yes")),
    ("censored", 1, 0, ("Censored", "Died")),
    ("censored", "yes", "no", None),
    ("isAlive", 1, 0, None),
]
UNCLEAR = [
    ("status", "A", "B", None),
    ("status", 3, 7, None),
    ("status", "relapsed", "dead", None),
    ("status", 2, 1, ("Enrolled", "Graduated")),
    ("censored", 1, 0, None),
    ("cens", 0, 1, None),
    ("alive", 1, 2, None),
]


def lives(seed=0, watched=10.0):
    random = np.random.default_rng(seed)
    treated = random.integers(0, 2, 150)
    due, seen = random.exponential(10 * np.exp(treated)), random.exponential(watched, 150)
    months = np.minimum(due, seen).round(1) + 0.1
    return pd.DataFrame({"months": months, "event": 1 * (due < seen), "treated": treated})


def recoded(frame, name, censored, event, labels):
    codes = frame.event.map({0: censored, 1: event})
    data = as_dataset(frame.drop(columns="event").assign(**{name: codes}))
    return (
        data.edit(name, value_labels=zip((censored, event), labels, strict=True))
        if labels
        else data
    )


def slope(model):
    return model.tables["Variables in the equation"]["B"].item()


def phreg(time, frame, **more):
    return PHReg(time, frame[["treated"]], frame.event, **more).fit().params[0]


def answered(label, *arguments, **options):
    """The fit that follows a click on one of the choices."""
    with pytest.raises(Ambiguous) as asked:
        fit("cox", *arguments, **options)
    choice = next(choice for choice in asked.value.choices if choice.label.startswith(label))
    assert all(f"({name})" in str(asked.value) for name in list(choice.options)[:1])
    return fit("cox", *arguments, **options | choice.options)


@pytest.mark.parametrize(("seed", "coding"), list(enumerate(CLEAR + UNCLEAR)))
def test_renaming_the_codes_and_shuffling_the_rows_change_nothing(seed, coding):
    frame = lives(seed, watched=(5, 60)[seed % 2])  # events are the rarer, then the commoner
    frame["part"] = np.resize(["train", "train", "test"], len(frame))
    options = {"time": "months", "partition": Partition(mode="field", field="part")}
    plain = fit("cox", frame, "event", **options)
    name, _, event, labels = coding
    label = labels[1] if labels else str(event)
    data = recoded(frame.sample(frac=1, random_state=seed), *coding)
    if seed < len(CLEAR):
        model = fit("cox", data, name, **options)
    else:
        model = answered(f"{label} is the event", data, name, **options)

    train = frame[frame.part == "train"]
    assert slope(model) == approx(phreg(train.months, train))
    assert f"The event is {name} = {label}," in " ".join(model.report.readings)
    for ours, theirs in zip(model.report.scores, plain.report.scores, strict=True):
        assert ours.values == approx(theirs.values)
    for title, table in plain.tables.items():
        pd.testing.assert_frame_equal(model.tables[title], table, rtol=1e-6)
    assert model.predict(frame)[f"p_{event}"].tolist() == approx(plain.predict(frame).p_1.tolist())


def test_of_three_values_one_must_be_left_when_the_censored_are_set_aside():
    frame = lives()
    other = np.resize(["alive", "censored"], len(frame))
    clear = frame.assign(event=np.where(frame.event, "dead", other))
    assert slope(fit("cox", clear, "event")) == approx(phreg(frame.months, frame))
    rival = clear.replace({"event": {"censored": "transplant"}})
    assert slope(answered("dead", rival, "event")) == approx(phreg(frame.months, frame))


def test_the_time_is_asked_for_when_several_fields_could_be_it():
    frame = lives().assign(weeks=lambda rows: rows.months[::-1].to_numpy())
    model = answered("months", frame, "event", ["treated"])
    assert slope(model) == approx(phreg(frame.months, frame))
    plain = frame.rename(columns={"months": "time", "weeks": "age"})
    assert slope(fit("cox", plain, "event", ["treated"])) == approx(slope(model))


def test_a_start_is_never_ignored():
    frame = lives().rename(columns={"months": "stop"})
    frame["start"] = (frame.stop * (frame.index % 3) / 3).round(2) + 0.001 * (frame.index % 3)
    expected = phreg(frame.stop, frame, entry=frame.start)
    for inputs in (None, ["treated"]):
        model = fit("cox", frame, "event", inputs)
        assert slope(model) == approx(expected)
    assert "at risk only after its start" in " ".join(model.report.readings)

    years = frame.assign(start=frame.start + 2000, stop=frame.stop + 2000)
    for label, right in {
        "At risk only": expected,
        "The time is": phreg((frame.stop - frame.start).round(9), frame),
        "All are at risk": phreg(frame.stop, frame),
    }.items():
        assert slope(answered(label, years, "event", ["treated"])) == approx(right)


def test_a_blank_end_is_censored():
    frame = lives()
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.index * 3, "D")
    end = start + pd.to_timedelta((frame.pop("months") * 30).round(), "D")
    frame = frame.assign(start=start, end=end.where(frame.event == 1))

    def right(last):
        return approx(phreg((frame.end.fillna(pd.Timestamp(last)) - frame.start).dt.days, frame))

    assert slope(answered("Censor them", frame, "event")) == right(frame.end.max())
    stated = fit("cox", frame, "event", time="end", entry="start", censor_at="2026-01-01")
    assert slope(stated) == right("2026-01-01")
    assert stated.predict(frame, ahead="end").p_1.notna().all()
    assert len(answered("Leave them out", frame, "event").terms.cases) == frame.event.sum()
    spells = frame.assign(id=frame.index // 2)
    again = answered("Time begins again", spells, "event", ["treated"], censor_at="2026-01-01")
    assert slope(again) == right("2026-01-01")
    with pytest.raises(InputError, match="there are events up to"):
        fit("cox", frame, "event", censor_at="2020-06-01")

    frame["days"] = (frame.end - frame.start).dt.days
    options = {"time": "days", "inputs": ["treated"]}
    with pytest.raises(Ambiguous, match="days is blank") as asked:
        fit("cox", frame, "event", **options)
    dated = answered("Censor them", frame, "event", **options | asked.value.choices[0].options)
    assert slope(dated) == right(frame.end.max())


def test_a_few_missing_times_are_left_out_unasked():
    frame = lives()
    model = fit("cox", frame.assign(months=frame.months.mask(frame.index < 9)), "event")
    assert model.notices[0].text == "9 training rows with no months left out."


@pytest.mark.parametrize(
    ("file", "event", "ratio"), [("status_1_2", "status", 0.394), ("start_stop", "event", 1.151)]
)
def test_the_awkward_files(course, file, event, ratio):
    """As R gives them. PHReg counts a row as at risk at its very start, and gives 1.150."""
    model = fit("cox", read_table(course.parent / "awkward" / f"cox_{file}.csv"), event)
    assert np.exp(slope(model)) == approx(ratio, abs=5e-4)


def test_the_usual_names_for_the_time_outrank_other_fields():
    frame = lives().assign(diagtime=lambda rows: rows.months[::-1].to_numpy())
    plain = frame.rename(columns={"months": "time"})
    assert slope(fit("cox", plain, "event", ["treated"])) == approx(phreg(frame.months, frame))
    rows = frame.rename(columns={"months": "stop"}).assign(
        start=frame.months * (frame.index % 3) / 3.001
    )
    expected = phreg(rows.stop, rows, entry=rows.start)
    assert slope(fit("cox", rows, "event", ["treated"])) == approx(expected)
    with pytest.raises(Ambiguous):
        fit("cox", rows.assign(time=rows.stop - rows.start), "event", ["treated"])


def test_subjects_in_both_training_and_test_are_counted_beside_the_test_figure():
    whole = lives().rename(columns={"months": "stop"}).assign(id=lambda rows: rows.index)
    halves = whole.stop / 2
    rows = pd.concat([whole.assign(start=0, stop=halves, event=0), whole.assign(start=halves)])
    rows["part"] = np.where(rows.id < 50, "test", "train")

    def readings(frame):
        partition = Partition(mode="field", field="part")
        model = fit("cox", frame, "event", ["treated"], partition=partition)
        return " ".join(model.report.readings)

    assert "too good" not in readings(rows)
    rows["part"] = np.where((rows.id < 7) & (rows.start == 0), "train", rows.part)
    for ids in (rows.id, "P" + rows.id.astype(str)):
        assert "In 7 of 93 test rows the subject" in readings(rows.assign(id=ids))
    assert "If a subject has several rows" in readings(rows.drop(columns="id"))
