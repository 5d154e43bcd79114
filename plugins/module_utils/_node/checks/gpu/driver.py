"""GpuDriver: the driver is loaded, answers, matches its library and asks for no recovery."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...facts.gpu import Gpu
from ...health.verdict import Action, Finding
from ...readings.gpu import SmiTrouble
from ...readings.node import Reading
from ...values import as_bool
from ..check import Check, accelerator, fault, passed, unknown, warning
from ..expect import Expect
from ..settings import setting
from .selection import NEEDS, awaits_driver, no_answer, own_gpus, without_gpus

_TROUBLES: dict[SmiTrouble | None, Finding] = {
    "hung": fault("nvidia-smi is unresponsive", "reboot"),
    "mismatch": fault("version mismatch between the NVIDIA driver and its library", "fix-software"),
    "no-driver": fault("nvidia-smi can't reach the NVIDIA driver", "fix-software"),
}
_RECOVERIES: dict[str, Action] = {"reboot": "reboot", "reset": "reset", "drain": "reset", "imex": "fix-software"}


@dataclass(frozen=True)
class Limits:
    fail_logged_mismatch: bool = setting(True, as_bool)  # even while nvidia-smi works, as when a container caused it


def _judge(reading: Reading, _expect: Expect, limits: Limits) -> Iterator[Finding]:
    gpus = own_gpus(reading)
    if not gpus:
        yield without_gpus(reading)
    if own_gpus(reading, "nvidia") or not reading.gpu.devices:
        yield from _judge_nvidia_software(reading, limits)
    for gpu in gpus:
        yield from (each._replace(entity=accelerator(gpu)) for each in _judge_gpu(reading, gpu))


def _judge_nvidia_software(reading: Reading, limits: Limits) -> Iterator[Finding]:
    health = reading.gpu_health
    # The tool is also installed on nodes without GPUs, and the driver can come some minutes after boot.
    is_excused = health.smi_trouble == "no-driver" and (reading.clock.is_booting or not reading.gpu.devices)
    if health.smi_trouble in _TROUBLES and not is_excused:
        yield _TROUBLES[health.smi_trouble]
    if any(event.kind == "api-mismatch" for event in reading.kernel.events):
        if health.smi_problem or limits.fail_logged_mismatch:
            yield _TROUBLES["mismatch"]
        else:
            yield warning("some program's NVIDIA library did not match the driver, though the host's own does")


def _judge_gpu(reading: Reading, gpu: Gpu) -> Iterator[Finding]:
    health = reading.gpu_health
    if awaits_driver(reading, gpu) and not reading.clock.is_booting:
        yield fault("its driver is not loaded", "fix-software")
    recovery = health.recovery_action.get(gpu.address, "None")
    if recovery != "None":
        action = next((action for word, action in _RECOVERIES.items() if word in recovery.lower()), None)
        message = f"the driver's recovery action is {recovery!r}"
        yield fault(message, action) if action else unknown(message)
    described = health.nvidia.get(gpu.address)
    if described and described.failed_fields:
        yield warning(f"the driver answers 'Unknown Error' for {', '.join(described.failed_fields)}")
    yield passed() if gpu.usable and (described or gpu.vendor != "nvidia") else no_answer(reading, gpu)


CHECK = Check("GpuDriver", "The GPU driver is working", _judge, Limits(), (*NEEDS, "kernel"))
