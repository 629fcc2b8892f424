"""browser.py BINARY AXE: read the demo's report in headless Chromium: on a desk, a phone and paper, and by keyboard."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
USAGE = "Use of each skill"


def unfold(page: Page) -> None:
    page.evaluate("document.querySelectorAll('details').forEach(section => section.open = true)")


def first_screen_stands_alone(page: Page) -> None:
    box = page.get_by_role("navigation").bounding_box()
    assert box and box["y"] + box["height"] <= 720, box


def sorts_and_filters(page: Page) -> None:
    table = page.locator("table", has_text=USAGE)
    names = table.locator("tbody tr:visible td:first-child")
    before = names.all_inner_texts()
    table.get_by_role("button", name="Skill").click()
    assert names.all_inner_texts() == sorted(before) != before
    table.get_by_role("button", name="Script runs").click()
    runs = [int(text) for text in table.locator("tbody td:last-child").all_inner_texts()]
    assert runs == sorted(runs, reverse=True)
    search = page.get_by_role("searchbox", name=USAGE)
    for typed, wanted in [("OFFICE ", ["office:pdf", "office:slides"]), ("pdf office", ["office:pdf"])]:
        search.fill(typed)
        assert sorted(names.all_inner_texts()) == wanted
    assert page.get_by_text(f"1 of {len(before)} rows").is_visible()

    address = page.url
    page.goto("about:blank")
    page.go_back()
    page.wait_for_url(address)
    page.wait_for_timeout(100)
    assert names.count() == (1 if search.input_value() else len(before))


def a_long_table_opens(page: Page) -> None:
    before, after = Path(url2pathname(urlparse(page.url).path)).read_text(encoding="utf-8").split(USAGE, 1)
    page.goto("about:blank")
    page.set_content(before + USAGE + after.replace("<tbody>", "<tbody>" + "<tr><td>filler</td></tr>" * 40, 1))
    rows = page.locator("table", has_text=USAGE).locator("tbody tr:visible")
    assert rows.count() == 15
    page.get_by_role("searchbox", name=USAGE).fill("office")
    assert rows.count() == 2
    page.get_by_role("searchbox", name=USAGE).fill("")
    assert rows.count() > 40


def every_link_leads_to_something_in_sight(page: Page) -> None:
    links = page.locator("a").all()
    assert len(links) > 15
    for link in links:
        link.focus()
        page.keyboard.press("Enter")
        target = page.locator(link.get_attribute("href") or "")
        box = target.bounding_box()
        assert box and -1 <= box["y"] < 720, link
        assert target.locator("> p, > table, > ul, > dl, > details").first.is_visible(), link


def fits_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 390, "height": 800})
    unfold(page)
    cut_off = """[...document.querySelectorAll('main *:not(svg *)')]
        .filter(part => part.getBoundingClientRect().right > 390).map(part => part.outerHTML.slice(0, 80))"""
    assert page.evaluate(cut_off) == [] and page.evaluate("document.documentElement.scrollWidth") <= 390


def prints_every_row_under_its_header(page: Page) -> None:
    table = page.locator("table", has_text=USAGE)
    table.locator("tbody").evaluate(
        "body => { for (let at = 0; at < 120; at++) body.append(body.rows[0].cloneNode(true)) }"
    )
    page.get_by_role("searchbox", name=USAGE).fill("office")
    text = subprocess.run(["pdftotext", "-layout", "-", "-"], input=page.pdf(), capture_output=True, check=True).stdout
    sheets = [sheet for sheet in text.decode().split("\f") if sheet.count("house-voice") > 8]
    assert len(sheets) >= 3 and all("Period before" in sheet for sheet in sheets)
    assert b"release-notes" in text and b"references/checklist.md" in text


def reads_without_scripts(browser: Browser, address: str) -> None:
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    page.locator("summary").first.click()
    assert page.get_by_role("cell", name="references/checklist.md").is_visible()
    assert page.get_by_role("columnheader", name="Period before").is_visible()


def is_accessible(browser: Browser, address: str, axe: str) -> None:
    for theme, width in [("light", 1280), ("dark", 1280), ("light", 390), ("dark", 390)]:
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.emulate_media(color_scheme="dark" if theme == "dark" else "light")
        page.goto(address)
        unfold(page)
        page.evaluate(Path(axe).read_text())
        found = page.evaluate("axe.run()")["violations"]
        serious = [(fault["id"], fault["nodes"][0]) for fault in found if fault["impact"] in ("serious", "critical")]
        assert serious == [], (theme, width, serious)


def main(binary: str, axe: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        subprocess.run([ROOT / "scripts/sealed", binary, "--demo", "report", "-o", report], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        complaints: list[str] = []
        requests: set[str] = set()
        for check in [
            first_screen_stands_alone,
            sorts_and_filters,
            a_long_table_opens,
            every_link_leads_to_something_in_sight,
            fits_a_phone,
            prints_every_row_under_its_header,
        ]:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.on("request", lambda request: requests.add(request.url))
            page.goto(report.as_uri())
            check(page)
        assert complaints == [] and requests == {report.as_uri()}, (complaints, requests)
        reads_without_scripts(browser, report.as_uri())
        is_accessible(browser, report.as_uri(), axe)
        print("the report works on a desk, a phone and paper, with no console error and no request")


if __name__ == "__main__":
    main(*sys.argv[1:])
