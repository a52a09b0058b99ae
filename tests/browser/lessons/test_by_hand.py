from playwright.sync_api import expect

from data.golf import golf
from tests.browser.driving import Server, Student


def press(student, name, within=None):
    (within or student.page.locator(".builder")).get_by_role(
        "button", name=name, exact=True
    ).first.click()
    student.settle()


def test_a_tree_is_grown_by_hand_and_outlives_the_server(browser, tmp_path):
    golf().to_csv(tmp_path / "golf.csv", index=False)
    with Server(tmp_path / "home", "--workers", "1") as server:
        student = Student(browser, server.url)
        student.upload(tmp_path / "golf.csv")
        student.open("/data?tab=partition")
        student.set("Held-out rows", "None: all train")
        builder = student.open("/trees").locator(".builder")
        student.set("Method", "C5.0-style")
        expect(student.fit()).to_contain_text("5 leaves and splits first on outlook")

        press(student, "Start from the root")
        expect(builder).to_contain_text("Gain = 0.940 − 0.694 = 0.247 bits")
        press(student, "humidity")
        builder.get_by_label("Cut points").fill("200")
        press(student, "Split on this field")
        expect(builder).to_contain_text("No training row here has humidity > 200")
        builder.get_by_label("Cut points").fill("70 85")
        builder.get_by_label("Cut points").press("Enter")
        expect(builder.locator(".node")).to_have_count(4)
        builder.locator(".node", has_text="70 < humidity").click()
        expect(builder).to_contain_text("Node 2: 70 < humidity ≤ 85")
        press(student, "Grow one level")
        expect(builder.locator(".node")).to_have_count(7)

    with Server(tmp_path / "home", "--workers", "1", port=server.port):
        student.open("/trees")
        expect(builder.locator(".node")).to_have_count(7)
        press(student, "Undo")
        expect(builder.locator(".node")).to_have_count(4)
        press(student, "Put it on the board")
        builder.get_by_role("link", name="C5.0-style, by hand").click()
        expect(student.page.locator(".readings")).to_contain_text(
            "3 leaves and splits first on humidity"
        )
        expect(student.probe("Trace a row down the tree")).to_contain_text("humidity is 85")
    student.context.close()


def test_a_decision_list_is_built_by_hand(student):
    builder = student.open("/decision-list").locator(".builder")
    expect(student.fit()).to_contain_text("Segments for “Left”")
    press(student, "Start from an empty list")
    builder.get_by_label("at most").fill("2")
    press(student, "Find segments")
    press(student, "Add to the list", builder.get_by_role("group", name="Alternative 2"))
    press(student, "Take a snapshot")

    press(student, "Add a segment")
    builder.get_by_label("Field").select_option("age")
    press(student, "Add a condition")
    builder.get_by_label("up to").fill("25")
    press(student, "Save the segment")
    press(student, "Move up segment 3")
    segments = builder.locator(".segments tbody tr")
    expect(segments.nth(1)).to_contain_text("age ≤ 25")
    press(student, "Exclude segment 2")
    expect(segments.nth(1)).to_contain_text("excluded")
    press(student, "Put it on the board")
    expect(builder).to_contain_text("On the board as Decision list, by hand")
    press(student, "Restore")
    expect(segments).to_have_count(4)
