import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of real judgments and reference values beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data sets are not in ../shared")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, or the program in WUGLAB_FIREFOX.

    It lasts one module, since playwright's event loop blocks any other.
    """
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    names = ("chromium", "chromium-browser", "google-chrome")
    with playwright.sync_playwright() as driver:
        if firefox := os.environ.get("WUGLAB_FIREFOX"):
            # The channel drives an ordinary Firefox, not playwright's patched one.
            with closing(driver.firefox.launch(channel="moz-firefox", executable_path=firefox)) as launched:
                yield launched
            return
        program = next(filter(None, map(shutil.which, names)), driver.chromium.executable_path)
        if not Path(program).exists():
            pytest.skip("no Chromium on PATH, and none installed by playwright")
        chromium = driver.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh tab. `page.errors` collects console errors and uncaught exceptions."""
    tab = browser.new_page(viewport={"width": 1280, "height": 900})
    tab.errors = []
    tab.on("console", lambda message: message.type == "error" and tab.errors.append(message.text))
    tab.on("pageerror", lambda error: tab.errors.append(str(error)))
    yield tab
    tab.close()
