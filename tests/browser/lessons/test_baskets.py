from playwright.sync_api import expect

from tests.methods.association.test_basket_layouts import VISITS

MARKUP = "<img src=x> gin"


def test_a_shop_s_file_becomes_rules_to_explore(student, tmp_path):
    VISITS.replace({"gin": MARKUP}).to_csv(tmp_path / "visits.csv", index=False)
    student.upload(tmp_path / "visits.csv")
    student.open("/baskets")
    result = student.fit()
    result.get_by_role("button", name="Each Member_number and Date").click()
    rows = result.locator("chalk-rules > .table-scroll tbody tr")
    expect(rows).to_have_count(100)

    result.get_by_label("Search by item").press_sequentially("tonic")
    result.get_by_label("Hide what chance could give").check()
    expect(rows).to_have_count(2)
    expect(result.locator(".network [data-item]")).to_have_count(2)
    rows.filter(has=student.page.locator("td:first-child", has_text=MARKUP)).click()
    expect(result.locator(".one-rule")).to_contain_text(f"If {MARKUP}, then tonic")
    expect(result.locator("img")).to_have_count(0)
    result.get_by_label("Search by item").fill("")
    result.get_by_role("slider", name="Support").press("End")
    expect(result.locator("chalk-rules [role=status]")).to_contain_text("0 of")

    answer = student.probe("Recommend for a basket")
    student.page.locator("#probe-body input").first.fill("pasta")
    expect(answer).to_contain_text("Offer tomato sauce")
    with student.page.expect_download() as download:
        student.page.locator("#rules-download").click()
    assert '"If","Then","Support"' in download.value.path().read_text("utf-8")
