"""Accelerator domains from the NVLink cliques that hosts report."""

from __future__ import annotations

from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...model.placement import Placement
from ...model.source_answer import SourceAnswer
from .survey import Survey


def find(survey: Survey) -> SourceAnswer:
    records = survey.records
    emptied = [
        host for host, record in records.items() if host in survey.previous and record and not record.accelerators
    ]
    note = f"no GPU is left on {abridge(emptied)}; the NVLink domain is kept, unless {PREFIX}topology_forget names them"
    return SourceAnswer(
        {host: Placement(domain=record.domain) for host, record in records.items() if record and record.domain},
        undecided={*emptied, *(host for host, record in records.items() if record is None or not record.domain_known)},
        notes=(note,) if emptied else (),
    )
