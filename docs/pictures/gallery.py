"""The pictures that the examples draw themselves. Those of differentiable.md need PyTorch."""

import importlib.util
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def draw(folder: Path):
    fits = EXAMPLES.glob("fitting/*.py") if importlib.util.find_spec("torch") else []
    for script in sorted([*EXAMPLES.glob("*.py"), *fits]):
        subprocess.run([sys.executable, script], cwd=folder, check=True, stdout=subprocess.DEVNULL)
