"""``rackwise check``. A cached verdict must be cheap, so whatever else is needed is imported when it is."""

from __future__ import annotations

import argparse
import json
import os

from ..base.errors import RackwiseError
from ..health.cache import DEFAULT_CONFIG, DEFAULT_STATE, CheckRequest, fresh_report, load_config
from ..model.plain import plain_report
from ..model.verdict import NPD_MESSAGE_BYTES, Report, Verdict

HEALTHY, FAULT, UNKNOWN = 0, 1, 2
_SLURM_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit code is 1 for a fault, 2 if a verdict is unknown or there is an error, and otherwise 0."
    parser.add_argument("--root", default="/", metavar="DIR", help="read the machine's files under this folder")
    parser.add_argument("--config", metavar="FILE", help=f"expectations and modes ({DEFAULT_CONFIG}, if it is there)")
    parser.add_argument("--state-dir", metavar="DIR", help=f"the cache and history ({DEFAULT_STATE}, with that config)")
    parser.add_argument("--max-age", type=_seconds, metavar="SECONDS", help="of a cached pass; 0 probes afresh")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the report as JSON")
    output.add_argument("--npd", metavar="CHECK", help="answer as a plugin of Node Problem Detector")
    output.add_argument("--slurm", action="store_true", help="act as Slurm's HealthCheckProgram")


def run(arguments: argparse.Namespace) -> int:
    try:
        request = _request(arguments)
        report = fresh_report(request) or _refresh(request)
        if arguments.npd is not None:
            return _answer_npd(report, arguments.npd)
        _say("".join(f"rackwise: warning: {warning}\n" for warning in report.warnings), to_errors=True)
        if arguments.slurm:
            return _answer_slurm(report, request)
        _say(json.dumps(plain_report(report), indent=2) + "\n" if arguments.json else _table(report))
    except Exception as error:  # Python's own exit code for a crash is 1, which would read as a fault
        problem = f"rackwise: {error}" if isinstance(error, RackwiseError) else f"rackwise failed: {error!r}"
        _say(_for_npd(problem) if arguments.npd is not None else problem + "\n", to_errors=arguments.npd is None)
        return UNKNOWN
    statuses = {verdict.status for verdict in report.checks.values()}
    return FAULT if "fault" in statuses else UNKNOWN if "unknown" in statuses else HEALTHY


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"expected seconds, got {text!r}")
    return float(text)


def _request(arguments: argparse.Namespace) -> CheckRequest:
    """Trying another config, or looking at a capture, must not disturb the installed checks."""
    is_installed = arguments.root == "/" and os.path.exists(DEFAULT_CONFIG)
    path = arguments.config or (DEFAULT_CONFIG if is_installed else None)
    state_dir = arguments.state_dir or (DEFAULT_STATE if is_installed and path == DEFAULT_CONFIG else None)
    config = load_config(path) if path else {}
    return CheckRequest(arguments.root, config, path or "config", state_dir, arguments.max_age)


def _refresh(request: CheckRequest) -> Report:
    from ..health.refresh import refresh

    return refresh(request)


def _table(report: Report) -> str:
    from .check_table import check_table

    return check_table(report)


def _answer_npd(report: Report, check: str) -> int:
    if check not in report.checks:
        raise RackwiseError(f"there is no check {check!r}; the checks are {', '.join(report.checks)}")
    verdict = report.checks[check]
    _say(_for_npd(_npd_message(verdict, report.labels)))
    return FAULT if verdict.is_enforced_fault else UNKNOWN if verdict.status == "unknown" else HEALTHY


def _npd_message(verdict: Verdict, labels: dict[str, str]) -> str:
    """The action comes first, where no cut can take it. The Node itself has the labels, so they come last."""
    if verdict.status != "fault":
        return verdict.message
    message = f"[{verdict.action}] {verdict.message}"
    for label in (f" {key}={value}" for key, value in labels.items()):
        message += label if len(message + label) <= NPD_MESSAGE_BYTES else ""
    return message


def _for_npd(text: str) -> str:
    """NPD cuts by bytes, and uses the text as a printf format."""
    safe = "".join(each if " " <= each <= "~" else "?" for each in text.replace("%", " percent"))
    return safe[:NPD_MESSAGE_BYTES] + "\n"


def _answer_slurm(report: Report, request: CheckRequest) -> int:
    from ..health.config import read_config
    from ..health.outputs.drain import apply_to_slurm

    node = os.environ.get("SLURMD_NODENAME") or report.node.name
    if not node:
        raise RackwiseError("SLURMD_NODENAME is not set, and the node has no name")
    _say(apply_to_slurm(report, read_config(request.config, request.config_name).slurm, node, _SLURM_SECONDS) + "\n")
    return HEALTHY


def _say(text: str, *, to_errors: bool = False) -> None:
    """A reader that has gone, as under ``| head``, changes no verdict."""
    data = text.encode("utf-8", "replace")
    try:
        while data:
            data = data[os.write(2 if to_errors else 1, data) :]
    except OSError:
        pass
