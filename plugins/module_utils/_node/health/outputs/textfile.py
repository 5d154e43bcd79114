"""A round as Prometheus metrics, for node-exporter's textfile collector."""

from __future__ import annotations

import os
import re
from typing import Iterable, Iterator, Mapping, Tuple, get_args

from ...base.atomic import make_folder, replace_file
from ...base.table import cell
from ...model.verdict import Entity, Report, Status

_Sample = Tuple[Mapping[str, object], float]


def write_textfile(path: str, report: Report) -> None:
    path = os.path.expanduser(path)
    make_folder(os.path.dirname(os.path.abspath(path)))
    replace_file(path, "".join(_metrics(report)).encode(errors="replace"))


def _metrics(report: Report) -> Iterator[str]:
    checks = report.checks.items()
    yield from _gauge(
        "check_status",
        "1 for the status that the check has, and 0 for the others.",
        (
            ({"check": name, "status": status}, int(status == verdict.status))
            for name, verdict in checks
            for status in get_args(Status)
        ),
    )
    yield from _gauge(
        "check_info", "The check's mode.", (({"check": name, "mode": verdict.mode}, 1) for name, verdict in checks)
    )
    yield from _gauge("fault", "1 for each device at fault, with the action and the node's labels.", _faults(report))
    yield from _gauge("last_run_timestamp_seconds", "When the last pass was made.", [({}, report.time)])
    yield from _gauge("interval_seconds", "The time expected between passes.", [({}, report.interval)])
    yield from _gauge("duration_seconds", "How long the last pass took.", [({}, report.duration)])


def _faults(report: Report) -> Iterator[_Sample]:
    """Messages are left out: they hold readings, and each new reading would start a new series."""
    node_labels = as_metric_labels(report.labels)
    for name, verdict in report.checks.items():
        if verdict.status == "fault":
            fault = {"check": name, "mode": verdict.mode, "action": verdict.action, **node_labels}
            for device in [_device_labels(entity) for entity in verdict.entities] or [{}]:
                yield {**fault, **device}, 1


def _device_labels(entity: Entity) -> dict[str, object]:
    return {f"device_{field}": value for field, value in entity._asdict().items()}


def as_metric_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Named as kube-state-metrics names them. Keys that come out alike are numbered."""
    named: dict[str, str] = {}
    for key in sorted(labels):
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]", "_", key)
        name = stem = f"label_{words.lower()}"
        number = 1
        while name in named:
            number += 1
            name = f"{stem}_{number}"
        named[name] = labels[key]
    return named


def _gauge(name: str, meaning: str, samples: Iterable[_Sample]) -> Iterator[str]:
    name = f"rackwise_health_{name}"
    series = {_selector(labels): value for labels, value in samples}  # a repeated series is an error to node-exporter
    if series:
        yield f"# HELP {name} {meaning}\n# TYPE {name} gauge\n"
        yield from (f"{name}{selector} {round(value, 3)}\n" for selector, value in series.items())


def _selector(labels: Mapping[str, object]) -> str:
    pairs = [f'{name}="{_escaped(str(value))}"' for name, value in labels.items() if value not in (None, "")]
    return "{" + ",".join(pairs) + "}" if pairs else ""


def _escaped(text: str) -> str:
    return cell(text).replace("\\", "\\\\").replace('"', '\\"')
