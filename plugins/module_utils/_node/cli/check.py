"""``rackwise check``. A cached verdict must be cheap, so whatever else is needed is imported when it is."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import os
from types import ModuleType

from ..base.bounded import read_bytes
from ..base.errors import RackwiseError
from ..health.cache import DEFAULT_CONFIG, DEFAULT_STATE, SLURM_PROGRAM, CheckRequest, fresh_report, load_config
from ..health.outputs.registry import CALLERS, FAULT, HEALTHY, UNKNOWN
from ..model.verdict import Report, Verdict, plain_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit code is 1 for a fault, 2 if a verdict is unknown or there is an error, and otherwise 0."
    parser.add_argument("--root", metavar="DIR", help="read the machine's files under this folder (the role's, or /)")
    parser.add_argument("--config", metavar="FILE", help=f"expectations and modes ({DEFAULT_CONFIG}, if it is there)")
    parser.add_argument("--state-dir", metavar="DIR", help=f"the cache and history ({DEFAULT_STATE}, with that config)")
    parser.add_argument("--max-age", type=_seconds, metavar="SECONDS", help="of a cached pass; 0 probes afresh")
    parser.add_argument("--if-declared", action="store_true", help="with --npd, skip a check that is not declared")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the report as JSON")
    for name, caller in CALLERS.items():
        if caller.metavar:
            output.add_argument(f"--{name}", metavar=caller.metavar, help=caller.help)
        else:
            output.add_argument(f"--{name}", action="store_const", const="", help=caller.help)


def run(arguments: argparse.Namespace) -> int:
    caller = next((name for name in CALLERS if getattr(arguments, name) is not None), None)
    output = None
    try:
        output = _output(caller) if caller else None  # at once, since an upgrade may replace the program as it waits
        request = _request(arguments)
        report = fresh_report(request) or _refresh(request)
        if caller is None or CALLERS[caller].reads_stderr:
            _say("".join(f"rackwise: warning: {warning}\n" for warning in report.warnings), to_errors=True)
        if arguments.if_declared and arguments.npd and arguments.npd not in report.checks:
            report.checks[arguments.npd] = Verdict("skipped", "the check is not declared for this node")
        if caller and output:
            text, code = output.answer(report, request, getattr(arguments, caller))
        else:
            text, code = _text(report, arguments.json), _exit_code(report)
        _say(text)
        return int(code)
    except Exception as error:  # Python's own exit code for a crash is 1, which would read as a fault
        problem = f"rackwise: {error}" if isinstance(error, RackwiseError) else f"rackwise failed: {error!r}"
        if caller and output and not CALLERS[caller].reads_stderr:
            _say(output.as_answer(problem))
        else:
            _say(problem + "\n", to_errors=True)
        return UNKNOWN


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"expected seconds, got {text!r}")
    return float(text)


def _request(arguments: argparse.Namespace) -> CheckRequest:
    """Trying another config, or looking at a capture, must not disturb the installed checks."""
    root = arguments.root if arguments.root is not None else _installed_root()
    is_installed = not (arguments.config and arguments.state_dir) and _is_installed_for(root)
    path = arguments.config or (DEFAULT_CONFIG if is_installed else None)
    state_dir = arguments.state_dir or (DEFAULT_STATE if is_installed and path == DEFAULT_CONFIG else None)
    config = load_config(path) if path else {}
    return CheckRequest(root, config, path or "config", state_dir, arguments.max_age, path)


def installed_setting(root: str, key: str) -> object:
    config = load_config(DEFAULT_CONFIG) if _is_installed_for(root) else None
    return config.get(key) if isinstance(config, dict) else None


def _is_installed_for(root: str) -> bool:
    return os.path.exists(DEFAULT_CONFIG) and os.path.realpath(root) == os.path.realpath(_installed_root())


def _installed_root() -> str:
    """The role names it only on the command lines that it installs, of which Slurm's is the easiest to read."""
    import shlex

    try:
        words = shlex.split(os.fsdecode(read_bytes(SLURM_PROGRAM)).partition("\nexec ")[2])
        return words[words.index("--root") + 1]
    except (OSError, ValueError, IndexError):
        return "/"


def _refresh(request: CheckRequest) -> Report:
    from ..health.refresh import refresh
    from ..machine.processes import end_tools_on_signals

    end_tools_on_signals()
    return refresh(request)


def _output(caller: str) -> ModuleType:
    return importlib.import_module(f"..health.outputs.{caller}", __package__)


def _text(report: Report, as_json: bool) -> str:
    if as_json:
        return json.dumps(plain_report(report), indent=2) + "\n"
    from .check_table import check_table

    return check_table(report)


def _exit_code(report: Report) -> int:
    statuses = {verdict.status for verdict in report.checks.values()}
    return FAULT if "fault" in statuses else UNKNOWN if "unknown" in statuses else HEALTHY


def _say(text: str, *, to_errors: bool = False) -> None:
    """A reader that has gone, as under ``| head``, changes no verdict."""
    data = text.encode("utf-8", "replace")
    with contextlib.suppress(OSError):
        while data:
            data = data[os.write(2 if to_errors else 1, data) :]
