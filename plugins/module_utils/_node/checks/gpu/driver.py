"""GpuDriver: the driver is loaded, answers, matches its library and asks for no recovery."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...base.settings import setting
from ...base.values import as_bool
from ...model.facts.gpu import Gpu
from ...model.readings.gpu import SmiTrouble
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, about, accelerator, cleared, fault, passed, unknown, warning
from ..expect import Expect
from .selection import NEEDS, awaits_driver, no_answer, own_gpus, without_gpus
from .xid import judge_recovery_action

_TROUBLES: dict[SmiTrouble | None, Finding] = {
    "hung": fault("nvidia-smi is unresponsive", "reboot"),
    "mismatch": fault("version mismatch between the NVIDIA driver and its library", "fix-software"),
    "no-driver": fault("nvidia-smi can't reach the NVIDIA driver", "fix-software"),
}


@dataclass(frozen=True)
class Limits:
    fail_logged_mismatch: bool = setting(True, as_bool)  # even while nvidia-smi works, as when a container caused it


def _judge(reading: Reading, _expect: Expect, limits: Limits) -> Iterator[Finding]:
    gpus = own_gpus(reading)
    if not gpus:
        yield without_gpus(reading)
    if own_gpus(reading, "nvidia") or not reading.gpu.devices:
        yield from (about("software", each) for each in _judge_nvidia_software(reading, limits))
    if reading.gpu_health.nvidia or (reading.gpu_health.set_aside and not own_gpus(reading, "nvidia")):
        yield cleared(aspect="software")
    yield from (cleared(accelerator(gpu), "loading") for gpu in reading.gpu.devices if gpu.driver or gpu.usable)
    for gpu in gpus:
        yield from (each._replace(entity=accelerator(gpu)) for each in _judge_gpu(reading, gpu))


def _judge_nvidia_software(reading: Reading, limits: Limits) -> Iterator[Finding]:
    health = reading.gpu_health
    # The tool is also installed on nodes without GPUs, and the driver can come some minutes after boot.
    is_excused = health.smi_trouble == "no-driver" and (reading.clock.is_booting or not reading.gpu.devices)
    if health.smi_trouble in _TROUBLES and not is_excused:
        yield _TROUBLES[health.smi_trouble]
    elif reading.nvlinks.trouble == "hung":
        yield _TROUBLES["hung"]
    elif health.smi_trouble == "slow" and (health.nvidia or not reading.gpu.devices):  # else each GPU says so
        yield unknown(f"nvidia-smi {health.smi_problem}")
    elif reading.nvlinks.trouble == "slow":
        yield unknown(f"nvidia-smi nvlink {reading.nvlinks.problem}")
    if any(event.kind == "api-mismatch" for event in reading.kernel.events):
        if (health.smi_problem and health.smi_trouble != "slow") or limits.fail_logged_mismatch:
            yield _TROUBLES["mismatch"]
        else:
            yield warning("some program's NVIDIA library did not match the driver, though the host's own does")


def _judge_gpu(reading: Reading, gpu: Gpu) -> Iterator[Finding]:
    health = reading.gpu_health
    if awaits_driver(reading, gpu) and not reading.clock.is_booting:
        yield about("loading", fault("its driver is not loaded", "fix-software"))
    if recovery := health.recovery_action.get(gpu.address):
        yield judge_recovery_action(recovery, accelerator(gpu))
    described = health.nvidia.get(gpu.address)
    if described and described.failed_fields:
        yield warning(f"the driver answers 'Unknown Error' for {', '.join(described.failed_fields)}")
    yield passed() if gpu.usable and (described or gpu.vendor != "nvidia") else no_answer(reading, gpu)


CHECK = Check("GpuDriver", "The GPU driver is working", _judge, Limits(), (*NEEDS, "kernel", "nvlinks"))
