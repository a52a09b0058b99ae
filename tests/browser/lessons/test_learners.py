"""The lessons on neural networks, support vectors, Bayesian networks and neighbours."""

from playwright.sync_api import expect

CUSTOMER_INPUTS = ["age", "ed", "ebill", "equip", "gender", "income", "longten", "tenure"]


def accuracy(result):
    return float(result.locator(".headline .value").first.inner_text().split("%")[0].lstrip("▲≈▼"))


def test_a_nodes_table_evidence_and_one_rows_neighbours(student):
    page = student.open("/bayes-nets")
    network = student.fit().locator(".bayes-net")
    network.locator("summary", has_text="international_minutes").first.click()
    expect(network.locator("details[open]")).to_have_count(1)
    expect(network.locator("details[open]")).to_contain_text(
        "Probability of international_minutes given"
    )
    expect(network.locator("details[open] .unseen").first).to_be_visible()

    answer = student.probe("Set evidence")
    page.locator(".probes .pairs label", has_text="local_minutes").locator("input").fill("1")
    expect(answer).to_contain_text("Given local_minutes <")

    student.open("/neighbours")
    expect(student.fit()).to_contain_text("Error by k")
    student.probe("One row's neighbours")
    student.set("Row", 7)
    expect(answer).to_contain_text("Row 7 has")
    student.set("Method", "Naive Bayes")
    student.fit()
    expect(student.tab("One row")).to_contain_text("= Product")


def test_the_network_exercises_on_the_courses_churn_file(student, course):
    student.upload(course / "churn_rawdata.txt")
    student.open("/neural-nets")
    assert accuracy(student.fit()) > 72  # the course gets 75.7 on its own random half
    expect(student.probe("Try five seeds").locator("tbody tr")).to_have_count(5)
    student.set("Committee", "Boosting")
    expect(student.fit()).to_contain_text("Reference (one model)")
    student.set("Method", "RBF network")
    assert accuracy(student.fit()) > 70

    student.open("/bayes-nets")
    assert accuracy(student.fit()) > 70.7  # the course's figure
    student.set("Structure", "Markov blanket")
    nodes = student.fit().locator(".bayes-net summary").all_inner_texts()
    assert {"SEX", "LONGDIST", "International"} < set(nodes)
    assert len(nodes) <= 6


def test_the_svm_exercises_on_the_courses_customer_file(student, course):
    student.upload(course / "customer_dbase.sav")
    student.open("/svm")
    student.set("Inputs", CUSTOMER_INPUTS)
    student.set("C", 3)
    student.set("Gamma", 0.2)
    assert accuracy(student.fit()) > 76  # the course gets 77.8 from 19 inputs
    expect(student.tab("Support vectors")).to_contain_text("Held at C")
    student.page.get_by_role("button", name="Grid search of C and gamma").click()
    expect(student.page.locator("#tuning-answer")).to_contain_text("The best cross-validated AUC")
    expect(student.probe("Which fields matter?").locator("chalk-chart").first).to_be_visible()
    student.set("Kernel", "Polynomial")
    student.set("Degree", 2)
    assert accuracy(student.fit()) > 76
