import numpy as np
import pandas as pd
import pytest

from analytics import InputError, fit
from analytics.export.scoring import score
from analytics.methods.clusters.naming import carried_over, read_names
from components.forms.controls import pairs_text
from data.catalogue import samples

SHOPPERS = samples()["shoppers"].load()


@pytest.mark.parametrize("inputs", [None, ["age"], ["channel", "age"]])
@pytest.mark.parametrize("clusters", [2, 4, 12, 30])
def test_names_are_short_distinct_and_true(clusters, inputs):
    model = fit("kmeans", SHOPPERS, inputs=inputs, clusters=clusters, starts=1)
    assert len(set(model.names.values())) == clusters
    for number, own in SHOPPERS.frame.groupby(model.predict(SHOPPERS).prediction):
        name = model.names[number]
        assert len(name) <= 60
        for phrase in name.lower().removesuffix(f" ({number})").split(", "):
            match phrase.split():
                case ["high" | "low" as side, field]:
                    assert (own[field].mean() > SHOPPERS.column(field).mean()) == (side == "high")
                case [field, "about", figure]:
                    assert own[field].mean() == pytest.approx(float(figure), rel=0.01)
                case [*often, "channel", "=", "online"]:
                    assert (own.channel == "Online").mean() > (0.31 if often else 0.95)


def test_given_names_reach_the_report_the_scored_file_and_the_field():
    names = "2, Regulars, young\n\n4\tBig baskets"
    model = fit("kmeans", SHOPPERS, clusters=4, names=names)
    expected = [
        model.automatic_names[0],
        "Regulars, young",
        model.automatic_names[2],
        "Big baskets",
    ]
    assert list(model.tables["Clusters in words"].Name) == expected
    assert model.report.sections["Clusters"][0].series[3].name == "4: Big baskets"
    codes = model.predict(SHOPPERS)
    assert list(codes) == ["prediction", "distance"]
    scored = score(model, SHOPPERS, SHOPPERS)[0].frame
    assert list(scored.cluster_name) == [expected[code - 1] for code in codes.prediction]
    assert list(model.predict(SHOPPERS, names=True).cluster_name) == list(scored.cluster_name)
    step = {"step": "kmeans", "clusters": 4, "names": names}
    made = fit("cart", SHOPPERS, recipe=[step]).recipe.transform(SHOPPERS)
    assert made.field("cluster").labels([1, 2, 3, 4]) == tuple(expected)
    assert list(made.column("cluster")) == list(codes.prediction)


def test_a_given_name_displaces_the_same_automatic_one():
    first = fit("kmeans", SHOPPERS, clusters=2).names[1]
    model = fit("kmeans", SHOPPERS, clusters=2, names={2: first, 7: "Spare"})
    assert model.names == {1: f"{first} (1)", 2: first}
    assert "no cluster 7" in model.notices[-1].text


@pytest.mark.parametrize("names", ["Families", ["Same", "Same"], {0: "A"}, ["x" * 61], 5])
def test_bad_names_are_refused(names):
    with pytest.raises(InputError, match="Cluster names"):
        fit("kmeans", pd.DataFrame({"x": range(9)}), names=names)


@pytest.mark.parametrize("name", ['"Big" and "small"', "Young, online", "a; b"])
def test_a_name_survives_the_form(name):
    assert read_names(pairs_text(read_names(f"2, {name}"))) == {"2": name}


def test_a_name_follows_its_rows_or_is_dropped():
    before, after = np.repeat([1.0, 2, 3], 6), np.repeat([2, 2, 1, 1, 3, 4], 3)
    names = carried_over({"1": "A", "2": "B", "3": "C"}, before, after, np.ones(18))
    assert names == {"2": "A", "1": "B"}
