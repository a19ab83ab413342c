"""Hooks for MkDocs. They make pages of the files outside docs/ that the manual links to, and mend those links."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"
PAGES = {"index.md": "README.md", "CHANGELOG.md": "CHANGELOG.md", "CONTRIBUTING.md": "CONTRIBUTING.md"}


def on_files(files: Files, config: Any) -> Files:
    texts = {page: (ROOT / name).read_text(encoding="utf-8") for page, name in PAGES.items()}
    texts["LICENSE.md"] = "# Licence\n\n" + (ROOT / "LICENSE").read_text(encoding="utf-8")
    for script in ROOT.glob("examples/**/*.py"):
        page = script.relative_to(ROOT).with_suffix(".md").as_posix()
        texts[page] = f"{UNSEARCHED}# {script.name}\n\n```python\n{script.read_text(encoding='utf-8')}```\n"
    for page, text in texts.items():
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    markdown = re.sub(r"\]\(\.\./(examples/.*?)\.py\)", r"](\1.md)", markdown)
    markdown = re.sub(r"\]\((docs|\.\.)/", "](", markdown).replace("](LICENSE)", "](LICENSE.md)")
    return markdown.replace("```python notest", "```python")  # the tests skip such a block
