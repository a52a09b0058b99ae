import gzip

from playwright.sync_api import expect

TEXT = (
    "Region;Tag;Note;Kinder\n"
    "NA;01/02/2024;-99,0;0\n"
    "EU;03/04/2024;2,5;1\n"
    "AS;05/06/2024;1,5;2\n"
    "Summe;;-95,0;3\n"
)


def test_each_reading_decision_changes_with_one_click(student, tmp_path):
    (path := tmp_path / "marks.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    page = student.open("/data")
    with page.expect_file_chooser() as chooser:
        page.locator(".drop-zone").click()
    chooser.value.set_files(path)
    page.get_by_role("button", name="Day first").click()
    expect(page.locator("#data-size")).to_have_text("3 rows, 4 fields")
    page.get_by_role("button", name="Keep as data").click()
    expect(page.locator("#data-size")).to_have_text("4 rows, 4 fields")
    page.get_by_role("button", name="Make it missing in Region").click()
    expect(page.locator(".notice", has_text="Region: “NA” read as missing")).to_be_visible()

    student.open("/data?tab=reading")
    student.set("Also missing", "-99,0")
    page.locator("#reading-go").click()
    first_row = page.locator(".ag-row[row-index='0']").last
    expect(first_row).to_contain_text("2024-02-01")
    expect(first_row).not_to_contain_text("-99")
    expect(first_row.locator(".ag-cell").last).to_have_text("0")
