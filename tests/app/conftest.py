import pytest

from tests.support.browser import CHROMIUM, browser_page


@pytest.fixture
def page():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH, and KCDASH_CHROMIUM is not set")
    with browser_page(height=1200) as opened:
        yield opened
