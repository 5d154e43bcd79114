"""simulate.py MODEL FOLDER NAME: makes FOLDER/current a synthetic machine of that model, in one step."""

import sys
import tempfile
from pathlib import Path

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS


def simulate(model: str, folder: Path, name: str) -> None:
    machine = Machine(name)
    MODELS[model](machine)
    root = machine.write(Path(tempfile.mkdtemp(dir=folder)))
    (folder / "next").symlink_to(root.name)
    (folder / "next").replace(folder / "current")


if __name__ == "__main__":
    simulate(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
