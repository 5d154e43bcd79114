"""Synthetic machines with their nameplates, and ways to disturb them."""

from support.node import NVIDIA_XML

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS
from examples.simulated_fleet.nameplates import add_nameplates

DMI = "sys/class/dmi/id"
GPU = "0000:13:00.0"  # the first of an h100
NIC = "0000:14:00.0"


def build(kind="h100", name="n1"):
    machine = Machine(name)
    MODELS[kind](machine)
    add_nameplates(machine)
    return machine


def adapter(machine, name):
    return machine.links[f"sys/class/infiniband/{name}"]


def hang_tool(machine):
    machine.answer(NVIDIA_XML, timed_out=True)


def rewrite(machine, old, new):
    """Replace a text wherever the machine says it."""
    machine.files.update({path: text.replace(old, new) for path, text in machine.files.items()})
    for call in machine.calls.values():
        call["stdout"] = call["stdout"].replace(old, new)
