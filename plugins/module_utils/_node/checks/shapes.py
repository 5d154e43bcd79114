"""Reads ``rackwise_expect``, whose ``shape`` starts from one of Oracle Cloud's, as its own health checks know them."""

from __future__ import annotations

from dataclasses import replace

from ..base.parsing import cpu_list
from ..base.settings import as_keys, read_settings, setting_names
from ..base.values import as_choice
from ..model.facts.rdma import RdmaFacts
from .expect import Expect, ExpectedAgent, ExpectedCpu, ExpectedGpus, ExpectedRdma

OLDEST_AGENT = "1.39.0"


def _shape(
    gpus: int,
    adapters: str = "",
    authenticated: int | None = None,
    nvlinks: tuple[int | None, int | None] = (None, None),
    *,
    fabric_manager: bool | None = None,
    is_tray: bool = False,
) -> Expect:
    """A tray's GPUs hang off its processors and not off PCIe slots, and its ports need no addresses."""
    names = tuple(f"mlx5_{number}" for number in cpu_list(adapters))
    rdma = ExpectedRdma(devices=names, authenticated=authenticated, addresses=not is_tray, rttcc=False)
    return Expect(
        gpu=ExpectedGpus(gpus, None if is_tray else 16, *nvlinks, fabric_manager=fabric_manager),
        rdma=rdma if names else ExpectedRdma(ports=0),
        cpu=ExpectedCpu("performance"),
        oca=ExpectedAgent(OLDEST_AGENT),
    )


_A100 = _shape(8, "1-12,14-17", 16, (12, 25))
_GB200 = _shape(4, "0,1,3,4", 0, (18, 50), is_tray=True)
_GB300 = _shape(4, "0-3,5-8", 8, (18, 50), is_tray=True)

SHAPES = {
    "BM.GPU4.8": _shape(8, "0-3,6-17", 16, (12, 25)),
    "BM.GPU.B4.8": _A100,
    "BM.GPU.A100-v2.8": _A100,
    "BM.GPU.H100.8": _shape(8, "0,1,3-10,12-17", 16, (18, 25), fabric_manager=True),
    "BM.GPU.H200.8": _shape(8, "0,3-6,9-11", 8, (18, 25), fabric_manager=True),
    "BM.GPU.B200.8": _shape(8, "0,3-6,9-11", 8, (18, 50), fabric_manager=True),
    "BM.GPU.B300.8": _shape(8, "0,1,7-14,16-21", 8, (18, 50)),
    "BM.GPU.GB200.4": _GB200,
    "BM.GPU.GB200-v2.4": _GB200,
    "BM.GPU.GB200-v3.4": _GB300,
    "BM.GPU.GB300.4": _GB300,
    "BM.GPU.MI300X.8": _shape(8, "0,2-5,7-9", 8),
    "BM.GPU.MI355X-v1.8": _shape(8, "0-7", 8),
    "BM.GPU.L40S-NC.4": _shape(4),
    "BM.GPU.A10.4": _shape(4),
    "VM.GPU.A10.1": _shape(1),
    "VM.GPU.A10.2": _shape(2),
    "VM.GPU.A100.40G.1": _shape(1, nvlinks=(12, 25)),
    "VM.GPU.A100.80G.1": _shape(1, nvlinks=(12, 25)),
}

# These shapes are also built with several planes. Each GPU then has one rail, which newer agents rename.
_RAILS_WITH_PLANES = {SHAPES[name].rdma.devices: SHAPES[name].gpu.count for name in ("BM.GPU.B300.8", "BM.GPU.GB300.4")}


def as_cabled(expect: Expect, rdma: RdmaFacts) -> Expect:
    """The node shows only which of a shape's two builds it is. The number of its rails is still the shape's."""
    rails = _RAILS_WITH_PLANES.get(expect.rdma.devices)
    stems = {device.name.rstrip("0123456789") for device in rdma.devices if device.representors}
    stem = next((each for each in ("rdma_rail", "mlx5_bond_") if each in stems), None)
    if not (rails and stem):
        return expect
    return replace(expect, rdma=replace(expect.rdma, devices=tuple(f"{stem}{rail}" for rail in range(rails))))


def read_expect(value: object, where: str) -> Expect:
    """What is given beside a shape replaces that part of it."""
    subjects = setting_names(Expect)
    given = as_keys(value, where, ("shape", *subjects))
    base = SHAPES[as_choice(given["shape"], f"{where}.shape", SHAPES)] if "shape" in given else Expect()
    return Expect(
        **{name: read_settings(getattr(base, name), given.get(name, {}), f"{where}.{name}") for name in subjects}
    )
