"""A teacher imports a roster of invented students, who sign in by their personal codes."""

import csv

from playwright.sync_api import expect

from tests.browser.driving import Student
from tests.pages.calling import Caller, ClassServer

MARKUP = "<img src=x onerror=alert(1)>"
LIST = f"Name,Room,Who\n{MARKUP},12,007\nBo Example,14,008\nCy Example,15,009\n"


def test_from_a_file_to_signing_in(browser, tmp_path):
    (tmp_path / "list.csv").write_text(LIST)
    with ClassServer(tmp_path / "home", "--workers", "1") as server:
        bo, fox = (
            Caller(server.url, "/join", code=server.code, nickname=name)
            for name in ("bo example", "fox")
        )
        teacher, student = Student(browser, server.url), Student(browser, server.url)
        page = teacher.open(server.link)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Import a roster").click()
        chooser.value.set_files(tmp_path / "list.csv")
        expect(page.locator("#roster-plan")).to_contain_text("2 new and 1 matched to a nickname")
        teacher.set("Number", "Who")
        expect(page.locator("#roster-plan")).to_contain_text("007")
        page.locator("#roster-import").click()
        expect(page.locator(".poster")).to_contain_text("your personal return code")
        assert not [*(tmp_path / "home/uploads").iterdir(), *(tmp_path / "home/tables").iterdir()]
        assert "You are Bo Example" in bo.open("/class")

        page.locator("#roster-student").select_option(label="fox")
        page.locator("#line-choice").select_option(label="Cy Example (009)")
        page.get_by_role("button", name="Link", exact=True).click()
        expect(page.locator(".roster li")).to_have_count(3)
        assert fox.http.get(f"{server.url}/heartbeat").status_code == 401

        with page.expect_download() as download:
            page.get_by_role("link", name="Codes as CSV").click()
        with download.value.path().open(encoding="utf-8-sig") as file:
            codes = {row["Student number"]: row for row in csv.DictReader(file)}
        with page.expect_popup() as popup:
            page.get_by_role("link", name="Print return codes").click()
        slips = popup.value
        expect(slips.locator(".slip code")).to_have_text([r["Return code"] for r in codes.values()])
        expect(slips.locator(".slip h2").first).to_have_text(MARKUP)
        for address in (slips.url, download.value.url):
            assert bo.http.get(address).status_code == 403
        upload = bo.http.post(f"{server.url}/upload?name=a.csv&purpose=roster", data=LIST)
        assert "Only the teacher" in upload.text
        upload = page.request.post("/upload/approve?name=a.sav&size=9&purpose=roster")
        assert "ends in .csv" in upload.text()
        refusal = fox.http.post(server.join, {"code": server.code, "nickname": "fox two"})
        assert "nobody joins by nickname" in refusal.text

        student.page.goto(codes["007"]["Personal link"])
        assert student.page.request.get("/heartbeat").status == 401
        student.page.get_by_role("button", name=f"Sign in as {MARKUP}").click()
        expect(student.page.locator("#page")).to_contain_text(f"You are {MARKUP}")
        assert not teacher.problems + student.problems

        page.locator("#roster-student").select_option(label=f"{MARKUP} (007)")
        expect(page.locator("#roster-key")).to_have_text(codes["007"]["Return code"])
        page.get_by_role("button", name="New code").click()
        expect(page.locator("#roster-key")).not_to_have_text(codes["007"]["Return code"])
        student.page.goto(codes["007"]["Personal link"])
        expect(student.page.get_by_role("alert")).to_contain_text("out of date")
        student.page.get_by_label("return code").fill(codes["009"]["Return code"].lower())
        student.page.get_by_role("button", name="Sign in").click()
        expect(student.page.locator("#page")).to_contain_text("You are Cy Example")
        for who in (teacher, student):
            who.context.close()
