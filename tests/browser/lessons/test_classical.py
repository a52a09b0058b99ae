"""The classical lessons in the browser, ending in the figures that the course prints."""

from playwright.sync_api import expect


def upload_for_training(student, path):
    student.upload(path)
    student.open("/data?tab=partition")
    student.set("Held-out rows", "None: all train")


def use_scores(student):
    student.page.get_by_role("button", name="Use these scores").click()
    student.page.wait_for_url("**/regression")
    student.settle()
    return student.fit()


def test_regression_on_components_of_land_use(student, course):
    upload_for_training(student, course / "waste.csv")
    student.open("/regression")
    expect(student.fit()).to_contain_text("0.827")
    student.open("/pca")
    expect(student.fit()).to_contain_text("2 components hold 82.4%")
    expect(student.tab("Overview")).to_contain_text("2.774")
    expect(use_scores(student)).to_contain_text("0.730")

    # The lesson goes back to the original fields, and new scores replace the old ones.
    student.open("/pca")
    student.set("Rotation", "Varimax")
    expect(student.fit()).to_contain_text("2 components hold 82.4% of the variance of 5 fields")
    expect(use_scores(student)).to_contain_text("0.730")


def test_multinomial_risk_and_one_case(student, course):
    upload_for_training(student, course / "RiskTrain.txt")
    student.open("/logistic")
    student.set("Inputs", ["INCOME", "NUMKIDS", "MARITAL", "MORTGAGE"])
    student.set("Base class", "good risk")
    student.set("Reference rule", "Always the last")
    result = student.fit()
    for figure in ("62.4%", "-1.260", "4.285", "302.422", "87.3%"):
        expect(result).to_contain_text(figure)
    answer = student.probe("What if? The arithmetic for one case")
    case = student.page.locator("#probe-body")
    case.get_by_label("INCOME").fill("35000")
    case.get_by_label("NUMKIDS").fill("0")
    case.get_by_label("MARITAL").select_option("single")
    case.get_by_label("MORTGAGE").select_option("y")
    expect(answer).to_contain_text("predicts “good risk”")


def test_discriminant_draws_its_map_and_moves_its_cut_off(student):
    student.open("/discriminant")
    student.set("Selection", "Stepwise")
    expect(
        student.fit().locator(".block", has_text="Territorial map").locator(".textpoint")
    ).to_have_count(3)
    answer = student.probe("Move the cut-off")
    student.page.locator("#probe-body").get_by_role("slider").press("ArrowLeft")
    expect(answer).to_contain_text("at 0.49")
