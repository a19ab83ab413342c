import shlex
import tomllib
from pathlib import Path

import pytest

from pyraster._extras import install_advice

ROOT = Path(__file__).parents[1]
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.parametrize("extra", sorted(DECLARED.keys() - {"bench", "docs", "fuzz", "lint", "test"}))
def test_the_advice_names_the_packages_that_the_extra_declares(extra):
    command = install_advice(extra).partition(": ")[2]
    assert list(shlex.shlex(command, posix=True, punctuation_chars=True)) == ["pip", "install", *DECLARED[extra]]


def test_no_message_needs_a_checkout():
    assert not [path for path in (ROOT / "src").rglob("*.py") if 'install ".[' in path.read_text()]
