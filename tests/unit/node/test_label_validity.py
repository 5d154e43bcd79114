import re
from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st
from support.node import read

from examples.simulated_fleet.amd import add_mi300x
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia
from examples.simulated_fleet.rebellions import add_rebellions

# As in Kubernetes' documentation of labels.
NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
KEY = rf"[a-z0-9]([-a-z0-9.]*[a-z0-9])?/{NAME}"
TEXT = st.text(max_size=90) | st.text(" ()/.-_+~@é1aZ", max_size=90)


def assert_valid(labels):
    for key, value in labels.items():
        assert re.fullmatch(KEY, key)
        assert re.fullmatch(NAME, value) or (value == "" and key.startswith("nvidia.com/cuda.driver"))


@settings(max_examples=60)
@given(TEXT, TEXT)
def test_whatever_the_hardware_calls_itself(name, version):
    machine = Machine()
    machine.put("proc", cpuinfo=f"processor : 0\nvendor_id : {name}\nmodel name : {name}\nflags : {version}")
    machine.put("sys/class/dmi/id", product_name=name)
    add_nvidia(machine, [Card(H100._replace(name=escape(name)), "0000:01:00.0", mig=["1g.10gb"])], f"1{version}")
    add_mi300x(machine, "0000:02:00.0", product=name)
    add_rebellions(machine, "1220", name, cards=1, driver=f"1{version}")
    labels = read(machine).labels(mig_strategy="mixed")
    assert_valid(labels)
    assert labels["rackwise.feature.node.kubernetes.io/gpu.on-bus"] == "2"
