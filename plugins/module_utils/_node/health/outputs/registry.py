"""Every output of a round. Each cached verdict loads this file, so an output is imported only when it is used."""

from __future__ import annotations

from typing import Callable, NamedTuple

from ...model.verdict import Report

HEALTHY, FAULT, UNKNOWN = 0, 1, 2


class Caller(NamedTuple):
    """A program that runs ``rackwise check --<name>``.

    The module ``<name>`` beside this one has ``answer(report, request, value)``, which gives a text and an exit code.
    """

    help: str
    metavar: str | None = None  # if the flag takes a value
    reads_stderr: bool = True  # if not, it is told no warnings, and its module has ``as_answer(error_message)``


CALLERS = {
    "npd": Caller("answer as a plugin of Node Problem Detector", "CHECK", reads_stderr=False),
    "slurm": Caller("act as Slurm's HealthCheckProgram"),
}


class OutputFile(NamedTuple):
    """A file that every round writes, if the field of ``OutputFiles`` with the same name gives it a path."""

    write: Callable[[str, Report, Report | None], None]  # from this round, and the last one that was announced
    announces_changes: bool = False


def output_files() -> dict[str, OutputFile]:
    from . import events, textfile  # by name, or Ansible would not send them with a module

    return {
        "events": OutputFile(events.append_events, announces_changes=True),
        "textfile": OutputFile(lambda path, report, _before: textfile.write_textfile(path, report)),
    }
