"""Other releases of Python and Ansible, from the folder that ``.ci/versions-root`` fills, and copies of the project."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]


def programs_of(name):
    """The ``bin`` folder of one of the lab's environments."""
    root = Path(os.environ.get("RACKWISE_LAB", "/nowhere"), "versions")
    if not (root / ".ready").exists():
        pytest.skip("install other releases with .ci/versions-root DIR, and set RACKWISE_LAB=DIR")
    return root / name / "bin"


def succeed(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{done.stdout[-6000:]}\n{done.stderr[-6000:]}"
    return done.stdout


def project_files():
    if not (TOP / ".git").exists():
        pytest.skip("the tests are not in a git checkout")
    listed = succeed("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=TOP)
    return [name for name in listed.split("\0") if (TOP / name).is_file()]


def copy_project(folder):
    """A repository whose one commit holds the working tree as it is now."""
    for name in project_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(TOP / name, folder / name)
    settings = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    author = ("-c", "user.name=synthetic", "-c", "user.email=synthetic@example.org")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        succeed("git", *command, cwd=folder, env=settings)
    return folder
