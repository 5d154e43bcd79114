"""A report as JSON data, and back."""

from __future__ import annotations

from typing import Any

from .verdict import Entity, Finding, Identity, Report, Verdict


def plain_report(report: Report) -> dict[str, Any]:
    checks = {name: _plain_verdict(verdict, report.labels) for name, verdict in report.checks.items()}
    return {**report._asdict(), "node": report.node._asdict(), "checks": checks, "warnings": list(report.warnings)}


def _plain_verdict(verdict: Verdict, labels: dict[str, str]) -> dict[str, Any]:
    entities = [entity._asdict() for entity in verdict.entities]
    plain = {**verdict._asdict(), "entities": entities, "codes": list(verdict.codes)}
    return {**plain, "labels": labels} if verdict.status == "fault" else plain


def restore_report(data: dict[str, Any]) -> Report:
    """Only for data that ``plain_report`` made: nothing is checked."""
    checks = {name: _restore_verdict(verdict) for name, verdict in data["checks"].items()}
    return Report(**data)._replace(node=Identity(**data["node"]), checks=checks, warnings=tuple(data["warnings"]))


def _restore_verdict(data: dict[str, Any]) -> Verdict:
    verdict = Verdict(*(data[name] for name in Verdict._fields))
    return verdict._replace(entities=tuple(Entity(**each) for each in data["entities"]), codes=tuple(data["codes"]))


def restore_finding(data: list[Any]) -> Finding:
    """JSON writes a finding as a list."""
    status, message, action, entity, *rest = data
    return Finding(status, message, action, entity and Entity(*entity), *rest)
