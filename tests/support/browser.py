"""The real app in a real Chromium, on loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("KCDASH_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
TIMEOUT_MS = 240_000  # a first run downloads models and compiles UMAP
QUIET_MS = 350
# Streamlit shows a script as idle until the server has answered a click, which a busy server does late.
WATCH_REPLIES = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        window.awaitsReply = true;
        this.addEventListener("message", () => { window.awaitsReply = false; }, { once: true });
        send.call(this, message);
    };
}"""


@contextmanager
def running_app(home, command=(sys.executable, "-m", "kcdash"), cwd=None, env=None):
    """Yield the address of an app that lists the courses in `home`, and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [*command, "--port", str(port), "--no-browser"],
        env={**os.environ, "KCDASH_HOME": str(home), **(env or {})},
        cwd=cwd,
        stdout=subprocess.DEVNULL,
    )
    try:
        _wait_for_port(port, server)
        yield f"http://127.0.0.1:{port}", server
    finally:
        server.kill()
        server.wait()


def _wait_for_port(port, server):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError("the app did not start")


@contextmanager
def browser_page(*, dark=False, height=900):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_FLAGS)
        context = browser.new_context(
            viewport={"width": 1366, "height": height}, color_scheme="dark" if dark else "light"
        )
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(WATCH_REPLIES)
        try:
            yield context.new_page()
        finally:
            browser.close()


def settle(page, busy='[data-testid="stProgress"], [data-testid="stSkeleton"]'):
    """Wait until the script has run, and no background job has shown, for a moment."""
    page.wait_for_selector("h1")
    page.evaluate("window.quietSince = performance.now()")
    page.wait_for_function(
        """([busy, quiet]) => {
            const idle = document.querySelector('[data-test-script-state="notRunning"]');
            const waits = !idle || window.awaitsReply || document.querySelector(busy);
            if (waits) window.quietSince = performance.now();
            return performance.now() - window.quietSince > quiet;
        }""",
        arg=[busy, QUIET_MS],
        polling=25,
    )


def drawn(page):
    """Wait until the script has run, though a job may still show."""
    settle(page, busy='[data-testid="stSkeleton"], [data-stale="true"]')


def go_to(page, title):
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
    page.locator("h1", has_text=title).wait_for()
    settle(page)


def press(page, label):
    page.get_by_role("button", name=re.compile(rf"(^| ){re.escape(label)}$")).click()
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def chosen(page, label):
    """What a select box shows."""
    return page.get_by_role("combobox", name=label).input_value()


def address(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def watch_requests(page):
    """Returns the hosts that the page asks for, as they come. Only loopback is let through."""
    hosts = set()

    def outside(url):
        hosts.add(host := urlsplit(url).hostname)
        return host != "127.0.0.1"

    page.route(outside, lambda route: route.abort())
    return hosts


def first_table(page):
    """The visible rows of the page's first table, as the number in the second cell by the first."""
    rows = page.get_by_test_id("stDataFrame").first.locator("tbody tr")
    rows.first.wait_for(state="attached")
    cells = (row.locator("td").all_text_contents() for row in rows.all())
    return {name: float(number) for name, number, *_ in cells}


def export(page, title, path):
    go_to(page, "Export")
    page.get_by_text(title, exact=True).click()
    page.get_by_role("heading", name=title).wait_for()
    settle(page)
    with page.expect_download() as download:
        press(page, "Download")
    download.value.save_as(path)
    return path
