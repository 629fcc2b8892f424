"""browser.py BINARY: load the demo's report in headless Chromium, and sort and filter it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        subprocess.run([ROOT / "scripts/sealed", binary, "--demo", "report", "-o", report], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        complaints: list[str] = []
        requests: list[str] = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())

        table = page.locator("table").first
        names = table.locator("tbody tr:visible td:first-child")
        before = names.all_inner_texts()
        table.get_by_role("button", name="Skill").click()
        assert names.all_inner_texts() == sorted(before) != before
        table.get_by_role("button", name="Runs").click()
        runs = [int(text) for text in table.locator("td:last-child").all_inner_texts()]
        assert runs == sorted(runs, reverse=True)
        page.get_by_role("searchbox").first.fill("OFFICE")
        assert sorted(names.all_inner_texts()) == ["office:pdf", "office:slides"]

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert complaints == [] and requests == [report.as_uri()], (complaints, requests)
        print("the report sorts and filters, with no console error and no request")


if __name__ == "__main__":
    main(*sys.argv[1:])
