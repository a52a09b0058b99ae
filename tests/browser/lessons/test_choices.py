from playwright.sync_api import expect

from tests.compose.test_targets import with_gaps


def test_a_notice_s_button_changes_the_settings_and_fits_again(student, tmp_path):
    with_gaps("NA").to_csv(tmp_path / "answers.csv", index=False)
    student.upload(tmp_path / "answers.csv")
    student.open("/logistic")
    result = student.fit()
    expect(result).to_contain_text("10 rows with no value of y left out")
    result.get_by_role("button", name="Take “NA” as a class").click()
    expect(result).to_contain_text("“NA” is taken as a class")
    student.settle()
    student.open("/logistic")
    expect(student.fit()).to_contain_text("“NA” is taken as a class")
