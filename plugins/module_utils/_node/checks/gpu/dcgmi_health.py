"""DcgmiHealth: DCGM's health watches have seen no failure."""

from __future__ import annotations

from typing import Iterator

from ...model.readings.gpu import DcgmIncident
from ...model.readings.node import Reading
from ...model.verdict import Entity, Finding
from ..check import Check, NoLimits, accelerator, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import NEEDS, own_gpus, without_gpus


def _judge(reading: Reading, _expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    dcgm = reading.dcgm
    if not own_gpus(reading, "nvidia"):
        yield without_gpus(reading, "nvidia")
    elif dcgm.unused:
        yield skipped(dcgm.unused)
    elif dcgm.problem:
        yield unknown(dcgm.problem)
    else:
        yield passed()
        yield from (_judge_incident(reading, incident) for incident in dcgm.incidents)


def _judge_incident(reading: Reading, incident: DcgmIncident) -> Finding:
    entity = None
    if incident.gpu_index is not None:
        known = (accelerator(gpu) for gpu in reading.gpu.devices if gpu.index == incident.gpu_index)
        entity = next(known, Entity("gpu", name=str(incident.gpu_index)))
    # DCGM can't tell whether IMEX is meant to be running. GpuImex can.
    if incident.is_failure and "imex" not in incident.text.lower():
        return fault(incident.text, "inspect", entity)
    return warning(incident.text, entity=entity)


CHECK = Check("DcgmiHealth", "DCGMI health check passed", _judge, NoLimits(), (*NEEDS, "dcgm"))
