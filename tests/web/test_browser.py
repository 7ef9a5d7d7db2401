"""The pages in Chromium, against the real command."""

import pytest
from studies import QUICK, make_data, served

import wuglab
from wuglab.data import Dataset, Use, Word
from wuglab.study import Planner, Store

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
expect.set_options(timeout=30_000)


@pytest.fixture
def study(browser, tmp_path):
    with (
        Store.create(tmp_path / "study.db", make_data(), **QUICK, budget=8, overlap=0) as store,
        served(store.path),
    ):
        yield store


def press(page, key, judged):
    page.keyboard.press(key)
    expect(page.locator("#judged")).to_have_text(str(judged))


def start(page, link):
    page.goto(link)
    page.wait_for_url("**/guidelines")
    page.keyboard.press("Enter")
    page.wait_for_url("**/annotate")
    expect(page.locator(".passage mark")).to_have_count(2)


def test_invite_annotate_by_keyboard_undo_dashboard_and_export(study, page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(f"{request.url} {request.headers.get('referer')}"))
    page.goto(study.link(study.people.invite("olga", organiser=True)))
    page.get_by_role("link", name="Annotators").click()
    page.get_by_label("Name").fill("<b>Anna</b>")
    page.keyboard.press("Enter")
    link = page.locator("#link").input_value()

    start(page, link)
    press(page, "4", 1)
    second = page.locator(".passage").all_inner_texts()
    page.keyboard.press("c")
    page.keyboard.type("<i>1 or 2</i>, unsure")
    page.keyboard.press("Enter")
    press(page, "1", 2)
    press(page, "u", 1)
    assert page.locator(".passage").all_inner_texts() == second
    expect(page.locator(".previous")).to_contain_text("Unrelated")
    for judged, key in enumerate("2034111", 2):
        press(page, key, judged)
    expect(page.get_by_text("Nothing left to judge")).to_be_visible()

    Planner(study).assess()
    page.goto(f"{study.address}/organiser")
    expect(page.locator(".state")).to_have_text("finished")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "release.zip")
    judgments = wuglab.load(tmp_path / "release.zip")["bank"].judgments
    assert str(judgments.value.tolist()) == "[4.0, 2.0, nan, 3.0, 4.0, 1.0, 1.0, 1.0]"
    assert judgments.extra["comment"][1] == "<i>1 or 2</i>, unsure" and judgments.annotators == (
        "annotator1",
    )
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator(".state")).to_have_text("open")
    page.get_by_role("link", name="bank").click()
    expect(page.get_by_role("heading", name="Sense 0")).to_be_visible()
    expect(page.get_by_role("listitem")).to_contain_text("<i>1 or 2</i>, unsure <b>Anna</b>")

    assert not page.errors
    assert all(request.startswith(study.address) and link[-64:] not in request for request in requests)
    page.get_by_role("link", name="Annotators").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator(".state")).to_have_text("revoked")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("not valid")


def test_a_held_key_a_double_click_and_a_lost_connection_do_no_harm(study, page):
    start(page, study.link(study.people.invite("anna")))
    page.keyboard.down("4")
    expect(page.locator("#judged")).to_have_text("1")
    page.keyboard.down("4")
    page.keyboard.up("4")
    page.get_by_label("Comment").fill("keep me")
    page.route("**/annotate", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Unrelated").click()
    expect(page.get_by_role("alert")).to_contain_text("did not confirm")
    press(page, "1", 2)
    page.get_by_role("button", name="Closely related").dblclick(delay=300)
    expect(page.locator("#judged")).to_have_text("3")
    press(page, "2", 4)
    judgments = study.word("bank").judgments
    assert judgments.value.tolist() == [4, 1, 3, 2] and judgments.extra["comment"] == ["", "keep me", "", ""]


def test_long_right_to_left_and_chinese_text_fit_a_phone(browser, page, tmp_path):
    arabic, chinese = "BBC " + "قال الرجل كلاما طويلا. " * 40, "𠮷😀这是一个很长的句子。" * 60
    uses = [
        Use(name, context=f"{before}{target} {before}", target=(len(before), len(before) + len(target)))
        for name, before, target in (("a", arabic, "العين"), ("b", chinese, "病毒"))
    ]
    page.set_viewport_size({"width": 360, "height": 640})
    with (
        Store.create(tmp_path / "study.db", Dataset([Word.from_uses(uses)]), **QUICK) as store,
        served(store.path),
    ):
        start(page, store.link(store.people.invite("anna")))
        assert set(page.locator("mark").all_inner_texts()) == {"العين", "病毒"}
        expect(page.locator("[dir=rtl] mark")).to_have_text("العين")
        for part in page.locator("mark, button").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        assert page.locator("html").bounding_box()["width"] <= 360
