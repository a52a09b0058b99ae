"""Fields such as surnames, with many categories and few rows in each."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.metrics import roc_auc_score

from analytics import fit, read_table
from analytics.compose.preparation.field_settings import configured
from analytics.compose.run import FieldSetting, Source
from analytics.dataset.dataset import as_dataset
from analytics.dataset.inference import THIN, infer_field
from analytics.dataset.profile import Profile


def names(categories, rows):
    return pd.Series([f"N{row % categories}" for row in range(rows)])


def customers(rows, seed):
    """Surnames are noise, and as uneven as real ones."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(20, 1020)
    age = random.integers(18, 80, rows)
    return pd.DataFrame(
        {
            "surname": random.choice(names(1000, 1000), rows, p=shares / shares.sum()),
            "age": age,
            "left": (age / 12 + random.logistic(size=rows) > 4.5) * 1,
        }
    )


@pytest.mark.parametrize(("categories", "rows"), [(2932, 10_000), (200, 4000), (25, 40)])
def test_a_thin_field_stays_nominal_but_is_no_input(categories, rows):
    field = infer_field("name", names(categories, rows))
    assert (field.level, field.role, field.caveat) == ("nominal", "none", THIN)


@pytest.mark.parametrize(
    ("categories", "rows"), [(3, 14), (12, 24), (23, 138), (25, 1460), (50, 3000)]
)
def test_ordinary_category_fields_are_inputs(categories, rows):
    assert infer_field("name", names(categories, rows)).role == "input"


def test_numbers_and_ordered_categories_need_no_rows_of_their_own():
    codes = pd.Series(np.arange(600) * 7 % 200)
    assert infer_field("code", codes).role == "input"
    assert infer_field("code", codes, "ordinal").role == "input"


def test_a_sav_files_nominal_fields_are_judged_alike(tmp_path):
    rows = np.arange(600.0)
    frame = pd.DataFrame({"surname": names(200, 600), "shop": rows % 200, "region": rows % 5})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "shops.sav",
        variable_measure=dict.fromkeys(frame, "nominal"),
        variable_value_labels={"shop": {code: f"Shop {code}" for code in range(200)}},
    )
    assert [field.caveat for field in read_table(path).fields.values()] == [THIN, THIN, ""]


@pytest.mark.parametrize("key", ["cart", "c50", "logistic", "knn"])
def test_a_surname_does_not_spoil_a_default_model(key):
    model, unseen = fit(key, customers(2000, 0), "left"), customers(2000, 1)
    assert f"surname {THIN}" in model.notices[0].text
    assert roc_auc_score(unseen.left, model.predict(unseen).p_1) > 0.7


def test_a_thin_field_can_still_be_chosen_as_an_input_or_the_target():
    panel = pd.DataFrame({"country": names(40, 400), "income": np.arange(400) % 40 * 1.5})
    assert infer_field("country", panel.country).caveat == THIN
    assert fit("cart", panel, "income", ["country"]).training.names == ["country"]
    assert len(fit("cart", panel, "country").target.labels) == 40


@pytest.mark.parametrize(("count", "role"), [(300, "input"), (2, "none"), (300.5, "none")])
def test_a_table_of_counts_is_judged_by_its_cases(count, role):
    rows = np.arange(160)
    table = pd.DataFrame({"county": names(40, 160), "male": rows // 80, "ill": rows // 40 % 2})
    table["n"] = count * (1 + 3 * (rows % 2 == table.ill))
    model = fit("cart", table, "ill", weight="n")
    assert ("county" in model.training.names) == (role == "input")
    assert not any("so few rows" in notice.text for notice in model.notices)

    weight = {"n": FieldSetting(level="continuous", role="weight")}
    profile = Profile.of(as_dataset(table))
    assert configured(Source(fields=weight), profile).fields["county"].role == role
    unwanted = Source(fields=weight | {"county": FieldSetting(level="nominal", role="none")})
    assert configured(unwanted, profile).fields["county"].role == "none"
    assert unwanted.configure(as_dataset(table)).field("county").role == "none"
