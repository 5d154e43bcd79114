import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.options import (
    BLOCK_OPTIONS,
    BlockOptions,
    read_block_options,
)


@pytest.mark.parametrize("unset", [None, ""])
def test_null_and_empty_mean_the_default(unset):
    assert read_block_options(dict.fromkeys(BLOCK_OPTIONS, unset)) == BlockOptions()


@pytest.mark.parametrize("sizes", [[9, 144], ["9", "144"], "9,144", "9, 144"])
def test_sizes_as_typed(sizes):
    assert read_block_options({"block_sizes": sizes}).block_sizes == (9, 144)


@pytest.mark.parametrize(
    ("version", "old"),
    [
        ("24.11", True),
        (24.11, True),
        ("24.11.5", True),
        ("slurm 24.11.5", True),
        ("slurm-wlm 26.05.5\n", False),
        (25.05, False),
    ],
)
def test_versions_as_typed(version, old):
    assert read_block_options({"slurm_version": version}).old_slurm is old


@pytest.mark.parametrize("template", ["rack${1}", "rack$1", r"rack\1", "rack${number}"])
def test_formats_as_typed(template):
    options = read_block_options({"block_name_pattern": "^srv(?P<number>..)", "block_name_format": template})
    assert options.name_pattern.name_for("srv1104") == "rack11"


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"block_sizes": "4,12"}, "block_sizes: 12 is not 4 times a power of two, as 8 and 16 are"),
        ({"block_sizes": [8, 4]}, "block_sizes: the sizes must rise"),
        ({"block_sizes": [4, 262144]}, "block_sizes: Slurm takes at most 32768 times"),
        ({"block_sizes": [65536]}, "block_sizes: Slurm takes a first size of at most 65535"),
        ({"block_sizes": 0}, "block_sizes: expected a whole number of at least 1"),
        ({"block_sizes": "abc"}, "block_sizes: expected a whole number"),
        ({"slurm_version": "new"}, "version: expected a Slurm version"),
        ({"compact": "maybe"}, "compact: expected true or false"),
        ({"slots": {"a": ["r1", "r1"]}}, r"slots\[a\]: r1 is listed twice"),
        ({"block_names": "colour"}, "block_names: expected one of position, rack, pattern"),
        ({"block_names": "pattern"}, "block_name_pattern must be set"),
        ({"block_names": "rack", "block_name_pattern": "x"}, "block_names must be pattern"),
        ({"block_name_pattern": "("}, "block_name_pattern: expected a regular expression"),
        ({"block_name_pattern": "(a)", "block_name_format": "${2}"}, "block_name_format: .* is not a group"),
        ({"block_size": 4}, "block_size; the options are"),
    ],
)
def test_errors_speak_in_the_users_variable_names(raw, message):
    with pytest.raises(RackwiseError, match=f"rackwise_slurm_{message}"):
        read_block_options(raw, "rackwise_slurm_")
