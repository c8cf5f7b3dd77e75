"""The dashboard, started as users start it, and a real browser on it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 90_000  # a first run compiles


@contextmanager
def served(home, *arguments):
    """Gives the address of a dashboard that keeps its runs in `home`."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "advisor", "dashboard", *arguments, "--no-browser", f"--port={port}"]
    server = subprocess.Popen(
        command, env=os.environ | {"ADVISOR_HOME": str(home)}, stdout=subprocess.DEVNULL
    )
    try:
        while server.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@contextmanager
def browser(**settings):
    """A browser context at a laptop's size."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=CHROMIUM).new_context(
            viewport={"width": 1366, "height": 900}, **settings
        )
        context.set_default_timeout(PATIENCE_MS)
        yield context


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def seen(page, text):
    """Wait until the text is on the page, and give the whole of the element that holds it."""
    found = page.get_by_text(text).first
    found.wait_for()
    return found.inner_text()


def fill(page, label, text, key="Enter"):
    field = page.get_by_label(label).and_(page.locator("input, textarea"))
    field.fill(text)
    field.press(key)


def mark(page, label, *options):
    """Choose options of a multiple choice."""
    for option in options:
        box = page.get_by_test_id("stMultiSelect").filter(has_text=label)
        box.locator("input").fill(option)
        page.get_by_role("option", name=option, exact=True).click()
        box.get_by_text(option, exact=True).wait_for()
        page.keyboard.press("Escape")
