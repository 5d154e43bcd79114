"""The figures are those that the samples' SOURCES.md lists."""

import pytest
from support.burn_in import declared

GIGABITS_IN_A_MEBIBYTE = 0.008388608


@pytest.mark.parametrize(
    ("file", "preset", "figure"),
    [
        ("nccl-allreduce.txt", "nccl", 235.26),
        ("nccl-allreduce.txt", "rccl", 235.26),
        ("nccl-alltoall.txt", "nccl", 224.31),
        ("ib-write-bw-8m.txt", "ib_write_bw", 24056.72 * GIGABITS_IN_A_MEBIBYTE),
        ("ib-write-bw-all-sizes.txt", "ib_write_bw", 23240.68 * GIGABITS_IN_A_MEBIBYTE),
    ],
)
def test_a_capture_gives_its_figure(samples, file, preset, figure):
    output = (samples / "burn-in" / file).read_text()
    assert declared(preset=preset).read(0, output, "") == (pytest.approx(figure), (), None)
