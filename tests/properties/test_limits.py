"""The limits that the manual states. Without its limit, most input here would take hours or fill the memory."""

import csv
import os
import re
from pathlib import Path

import pytest
import yaml
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.slurm import slurm_blocks
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health import npd_release
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm import config
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base import bounded, parsing, values
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features import files as features
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health import cache
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine import host, processes
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.recorded_tools import (
    MANIFEST_NAME,
    RecordedTools,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.gpu.nvidia_smi import parse_log
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.health import log_lines
from ansible_collections.rackwise.fleet.plugins.plugin_utils._ansible.views import TemplatedView
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs import block_sizes as sizes
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs import hostlist, yaml_text
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.declaring import MAX_VALUES
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.files import as_files, read_input
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout import names, positions
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.parse_yaml import parse_topology_yaml
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.fabric import ibnetdiscover
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources import model
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.formats import (
    cabling_sheet,
    spreadsheet,
)
from properties.seeds import one_of_everything
from support.node import read
from unit.sources.surveys import find, saved

STATED = {  # by a few words of each row, in the page's order
    "A source's file": bounded.MAX_BYTES,
    "The check config": cache.MAX_CONFIG_BYTES,
    "A model or": yaml_text.MAX_CHARACTERS,
    "Nesting of JSON": bounded.MAX_DEPTH,
    "Columns": spreadsheet.MAX_COLUMNS,
    "A cell": csv.field_size_limit(),
    "Rows": cabling_sheet.MAX_TITLE_ROWS,
    "A line of an": ibnetdiscover.MAX_LINE,
    "Tiers": model.MAX_TIERS,
    "Include": config.MAX_INCLUDE_DEPTH,
    "A variable": MAX_VALUES,
    "A name": values.MAX_NAME,
    "A whole number": values.MAX_DIGITS,
    "One range": hostlist.MAX_RANGE,
    "One hostlist": hostlist.MAX_HOSTS,
    "cabling sheets": cabling_sheet.MAX_CABLES,
    "A host's name": hostlist.MAX_NAME_LENGTH,
    "The number that ends": hostlist.MAX_DIGITS,
    "A block's": names.MAX_LENGTH,
    "first block size": sizes.MAX_BASE,
    "last block size": sizes.MAX_WIDTH,
    "Blocks": positions.MAX_BLOCKS,
    "/sys": host.MAX_FILE_BYTES,
    "output": processes.MAX_OUTPUT_BYTES,
    "NPD's release": npd_release.MAX_BYTES,
    "deadline": host.MAX_TIMEOUT,
    "CPUs": parsing.MAX_CPUS,
    "a log": log_lines.MAX_LINE,
    "features.d": features.MAX_BYTES,
}
READERS = {
    "source": read_input,
    "check config": cache.load_config,
    "manifest": lambda path: RecordedTools(os.path.dirname(path)),
    "stored file": lambda path: State(os.path.dirname(path)).read(MANIFEST_NAME),
}
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
MANY = "n[1-60000]"


def test_the_manual_states_the_constants():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    rows = re.findall(r"(?m)^\| (.*) \| ([0-9,]+)( MiB)?.* \|$", page)
    for (what, number, mebi), (words, limit) in zip(rows, STATED.items(), strict=True):
        assert words in what
        assert int(number.replace(",", "")) * (2**20 if mebi else 1) == limit, what


def make_huge(path):
    path.touch()
    os.truncate(path, 2**34)  # a hole, which takes no space


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("make", "cause"), [(make_huge, "larger than"), (os.mkfifo, "a pipe"), (os.mkdir, "directory")]
)
def test_what_is_in_a_files_place_is_named(tmp_path, reader, make, cause):
    make(tmp_path / MANIFEST_NAME)
    with pytest.raises(RackwiseError, match=f"{MANIFEST_NAME}.*{cause}"):
        READERS[reader](str(tmp_path / MANIFEST_NAME))


def test_a_variable_says_what_it_found_in_a_files_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, cause in ((tmp_path, "a folder"), (tmp_path / "pipe", "a pipe")):
        with pytest.raises(RackwiseError, match=f"files: .* is {cause}"):
            as_files(str(path), "files")


def test_the_check_config_may_come_through_a_pipe():
    reading, writing = os.pipe()
    with open(reading, "rb"), open(writing, "wb", buffering=0) as writer:
        writer.write(b"[" * 65000)
        writer.close()
        with pytest.raises(RackwiseError, match="nested more than 100 deep"):
            cache.load_config(f"/dev/fd/{reading}")


BEYOND = {
    "deep JSON": ("oci", "[" * 101 + "]" * 101, "nested more than 100 deep"),
    "deeper JSON": ("netq", "[" * 10**6, "nested more than 100 deep"),
    "deep YAML": ("model", "[" * 10**6, "line 1: nested more than 100 deep"),
    "long YAML": ("model", "- a\n" * 3_000_000, "more than 8,388,608 characters"),
    "aliases": ("model", BOMB, "with every alias written out"),
    "digits": ("netq", "9" * 10**6, "not usable JSON"),
    "a hostlist": ("model", f'blocks: [nodes: "{MANY}x[1-60000]"]', "line 1: hostlist: more than 1,000,000 names"),
    "brackets": ("model", f'blocks: [nodes: "{"[1-9]" * 50_000}"]', "names of at most 255 characters"),
    "hostlists": ("model", "switches: {s: {switches: [" + f'"{MANY}", ' * 1000 + "]}}", "more than 1,000,000 names"),
    "cables": ("cabling", f"host,leaf\n{MANY},l[1-60000]\n", "line 2: .* more than 5,000,000 hosts and cables"),
    "columns": ("cabling", "host,rack\nn1,r1" + "," * 20_000, "line 2: more than 16,384 columns"),
    "a cell": ("cabling", "host,rack\nn1," + "r" * 200_000, "line 2: .*field limit"),
    "a name": ("cabling", "host,rack\nn1," + "r" * 1025, "line 2: .*at most 1,024 characters"),
    "a line": ("infiniband", "CA 1 1 0x1 - SW 1 1 0x2 ( '" + "' - '" * 10**6, "line 1: cut short, or not"),
    "a key": ("lldp", "lldp" + ".port" * 10**6, "not an LLDP table"),
}


@pytest.mark.parametrize("name", BEYOND)
def test_a_source_refuses_what_is_beyond_a_limit(tmp_path, name):
    source, text, cause = BEYOND[name]
    with pytest.raises(RackwiseError, match=f"input.*{cause}"):
        find(source, "n1", **{f"{source}_files": saved(tmp_path, "input", text)})


@pytest.mark.parametrize(
    ("text", "cause"), [(BOMB, "more than 1,000,000 values"), ("a30: &a [*a]", "nested more than")]
)
def test_a_variable_is_refused_before_its_aliases_are_written_out(text, cause):
    view = TemplatedView({"rackwise_aliases": yaml.safe_load(text)["a30"]}, str)
    with pytest.raises(RackwiseError, match=f"rackwise_aliases: {cause}"):
        view.evaluate("rackwise_aliases")


def test_a_hostlist_may_be_longer_than_a_name(tmp_path):
    hosts = [f"node{number}" for number in range(1000)]
    sheet = saved(tmp_path, "sheet.csv", f'host,rack\n"{",".join(hosts)}",r1\n')
    assert list(find("cabling", hosts, cabling_files=sheet).placements) == hosts
    assert hostlist.as_hostlist(",".join(hosts), "hosts") == set(hosts)


def test_the_topologies_of_a_file_share_one_limit():
    with pytest.raises(RackwiseError, match=r"line 17: .* more than 1,000,000 names"):
        parse_topology_yaml(f'- {{topology: a, tree: {{switches: [{{switch: s, nodes: "{MANY}"}}]}}}}\n' * 100)


@pytest.mark.parametrize(
    "options",
    [
        {"block_sizes": [1, 2], "domain_size": 10**17},
        {"block_sizes": [1, 2**40]},
        {"block_sizes": [1, 2], "previous": {"format": 1, "kind": "block", "slot_width": 10**17}},
        {"block_sizes": [1, 2**15], "slots": {f"d{number}": ["a", "b"] for number in range(1000)}},
    ],
)
def test_millions_of_placeholders_are_refused(options):
    with pytest.raises(AnsibleFilterError, match=r"over 1,000,000 blocks|at most 32768 times"):
        slurm_blocks({"n1": {"domain": "d999"}}, **options)


def test_a_racks_number_makes_no_placeholders():
    places = {f"n{rack}": {"domain": "d", "sub_domain": f"rack{rack}"} for rack in (1, 999_999_999)}
    assert [block["hosts"] for block in slurm_blocks(places, [1, 2])["blocks"]] == [["n1"], ["n999999999"]]


@pytest.mark.parametrize(("parse", "item"), [(parsing.cpu_list, "0-65535,"), (parsing.cpu_mask, "ffffffff,")])
def test_too_many_cpus_are_garbled(parse, item):
    with pytest.raises(ValueError, match=item):
        parse(item * 100_000)


@pytest.mark.parametrize("digits", [400, 5000])
@pytest.mark.parametrize(("ending", "unit"), [("/rate", " Gb"), ("/size", "K"), ("meminfo", " kB")])
def test_a_huge_number_in_sysfs_is_garbled(ending, unit, digits):
    machine = one_of_everything()
    for path in [path for path in machine.files if path.endswith(ending)]:
        machine.files[path] = machine.files[path].replace(unit, "9" * digits + unit)
    assert [warning for warning in read(machine).warnings if f"{ending}: garbled" in warning]


def test_xml_entities_are_not_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(3))
    assert parse_log(f'<!DOCTYPE x [<!ENTITY e0 "a">{entities}]><nvidia_smi_log>&e3;</nvidia_smi_log>') is None


def test_unclosed_xml_elements_are_searched_once():
    assert parse_log(f"<nvidia_smi_log><gpu>{'<processes>' * 200_000}</nvidia_smi_log>") is None
