"""Stands in for ``sinfo``, ``squeue`` and ``sacct``, as far as the report asks them. It runs as a script."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

Rows = Sequence[Mapping[str, object]]  # each by the names that Slurm's formats give its fields


def answer(program: str, options: Mapping[str, str], nodes: Rows, jobs: Rows) -> Iterator[str]:
    """``sacct`` has nothing to add, since no job has ended."""
    if program == "sinfo":
        columns = [column.split(":0") for column in options["--Format"].split(",")]
        yield from ("".join(f"{node[field]}{suffix}" for field, suffix in columns) for node in nodes)
    elif program == "squeue":
        for job in jobs:
            if options.get("--jobs", job["%i"]) == job["%i"]:
                pieces = re.split("(%.)", os.environ["SQUEUE_FORMAT"])
                yield "".join(str(job.get(piece, piece)) for piece in pieces)


if __name__ == "__main__":
    cluster, name, *arguments = sys.argv[1:]
    given = dict(each.split("=", 1) for each in arguments if "=" in each)
    for line in answer(name, given, **json.loads(Path(cluster).read_text())):
        sys.stdout.write(f"{line}\n")
