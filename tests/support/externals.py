"""What the project does not ship. A test or a benchmark that asks for one of these is skipped without it."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest


def public_models():
    """The folder of public model files."""
    folder = Path(os.environ.get("PYRASTER_TEST_MODELS") or Path(__file__).resolve().parents[3] / "shared" / "models")
    if not folder.is_dir():
        pytest.skip("no public model files: set PYRASTER_TEST_MODELS to their folder")
    return folder.resolve()


def pyrender_python():
    """pyrender pins old packages, so it has an interpreter of its own."""
    return os.environ.get("PYRASTER_TEST_PYRENDER") or pytest.skip(
        "no pyrender: set PYRASTER_TEST_PYRENDER to a Python that has it"
    )


def gltf_errors(*paths):
    """What Khronos's validator finds wrong in the files, as lines."""
    package = os.environ.get("PYRASTER_TEST_VALIDATOR") or pytest.skip(
        "no glTF validator: set PYRASTER_TEST_VALIDATOR to the folder of npm's gltf-validator"
    )
    script = """
        const [validator, ...paths] = process.argv.slice(1);
        for (const path of paths)
            require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(path))).then(report => {
                for (const issue of report.issues.messages.filter(each => each.severity === 0))
                    console.log(issue.code, issue.pointer, issue.message);
            });
    """
    line = ["node", "-e", script, package, *paths]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout.splitlines()


def launch(browser_type, **options):
    """Starts the system's own Chromium or Firefox."""
    names = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
    program = next(filter(None, map(shutil.which, names[browser_type.name])), None)
    if browser_type.name == "firefox":  # unlike Playwright's build, it is driven through WebDriver BiDi
        options["channel"] = "moz-firefox"
    return browser_type.launch(executable_path=program or pytest.skip(f"no {browser_type.name}"), **options)


@contextlib.contextmanager
def browser_named(name):
    """Either "chromium" or "firefox", driven by Playwright."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield launch(getattr(playwright, name))
