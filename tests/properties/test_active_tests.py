"""Whatever a tool prints, it gives a figure, a fault or a problem. Whatever is declared is read or refused."""

import math

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.active.definition import read_tests
from properties.harness import examples, refusals
from support.burn_in import IPERF3_REPORT, dcgm_error, dcgm_report, declared, nccl_table, perftest_table

OUTPUTS = {
    "nccl": ({"preset": "nccl"}, nccl_table()),
    "ib_write_bw": ({"preset": "ib_write_bw"}, perftest_table()),
    "iperf3": ({"preset": "iperf3"}, IPERF3_REPORT),
    "DCGM 3": ({"preset": "dcgmi"}, dcgm_report(3, ("Pass", "Fail"), dcgm_error("bad"))),
    "DCGM 4": ({"preset": "dcgmi"}, dcgm_report(4, ("Pass", "Fail"), dcgm_error("bad"), dcgm_error("worse"))),
    "own": ({"command": ["x"], "figure": r"speed (\S+)"}, "speed 12.5 MB/s\n"),
}
DECLARED = {
    "a": {"preset": "iperf3", "arguments": ["-t", 1], "program": "/bin/x", "address": "10.0.0.1", "timeout": 9},
    "b": {"server": ["s"], "command": ["c", "{address}"], "figure": "(.)", "unit": "x", "floor": 1, "tolerance": 0.5},
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_damaged_output(name):
    keys, seed = OUTPUTS[name]
    test = declared(**keys)

    def read(text):
        figure, faults, problem = test.read(0, text, "")
        assert figure is None or (math.isfinite(figure) and figure >= 0)
        assert figure is not None or faults or problem or not test.has_figure
        assert all(each.isprintable() and len(each) < 500 for each in (problem or "", *(each[0] for each in faults)))

    assert refusals(read, seed, examples(seed, 300), allowed=()) == []


def test_damaged_declarations():
    messages = refusals(
        lambda value: hash(tuple(read_tests(value, "tests").values())), DECLARED, examples(DECLARED, 600)
    )
    assert messages
    assert all(message.startswith("tests") for message in messages)
