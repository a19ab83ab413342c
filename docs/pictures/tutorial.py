"""The picture of tutorial.md, from the page's own code."""

import contextlib
import re
import tempfile
from pathlib import Path

from PIL import Image

PAGE = Path(__file__).resolve().parents[1] / "tutorial.md"


def draw(folder: Path):
    sheet = Image.new("RGB", (840, 210), "white")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)), {})
        for place, name in enumerate(("pyramid", "land", "scene")):
            with Image.open(f"{name}.png") as panel:
                sheet.paste(panel, (280 * place, 0), panel.convert("RGBA"))
    sheet.save(folder / "tutorial.png", optimize=True)
