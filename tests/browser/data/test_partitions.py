"""A table of repeated customers is partitioned by group in a click, and then by date."""

from playwright.sync_api import expect

from data.shop import NOW, orders


def test_orders_are_partitioned_by_customer_and_then_by_date(student, tmp_path):
    orders(NOW).head(3000).to_csv(path := tmp_path / "orders.csv", index=False)
    student.upload(path)
    page = student.page
    page.get_by_role("button", name="Partition by customer_id").dblclick()
    result = page.locator("#partition-result")
    expect(result).to_contain_text("Groups")
    expect(page.locator("#group-advice")).to_have_count(0)
    expect(student.open("/trees").locator("#page")).to_contain_text("split by customer_id, seed 1")

    student.open("/data?tab=partition")
    student.set("Held-out rows", "At random")
    expect(result).to_contain_text("a model can score well by recognising them")
    student.set("Held-out rows", "By date")
    expect(result).to_contain_text("Choose the field")
    student.set("Date field", "date")
    student.set("Test from", "2030-01-01")
    expect(result).to_contain_text("No row's date is on or after 2030-01-01")
    student.set("Test from", "")
    expect(result).to_contain_text("From")
    student.open("/trees")
    expect(page.locator("#page")).to_contain_text("70/30 split in order of date")
    expect(student.fit().locator(".report")).to_be_visible()
