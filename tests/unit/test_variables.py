"""The table of variables, and the files that are made from it."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.expect import Expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.silences import Silence
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import TABLE
from unit.sources.surveys import variables

from tools.generate import described, generated

TOP = Path(__file__).parents[2]


def options(role):
    return yaml.safe_load((TOP / f"roles/{role}/meta/argument_specs.yml").read_text())["argument_specs"]["main"][
        "options"
    ]


def test_the_generated_files_are_up_to_date():
    stale = [str(path.relative_to(TOP)) for path, text in generated().items() if path.read_text() != text]
    assert stale == [], "run make generate"


def test_the_nested_keys_are_those_that_are_read():
    keys = {each.variable.name: {key.path for key in each.keys} for each in described()}
    nested = {f"{part.name}.{key.name}" for part in fields(Expect) for key in fields(getattr(Expect(), part.name))}
    assert keys["rackwise_expect"] == {"shape", *(part.name for part in fields(Expect)), *nested}
    assert keys["rackwise_health_silences"] == set(Silence._fields)


def test_whatever_names_a_variable_names_a_real_one():
    others = "cpu|gpu|npu|rdma|topology|record|verdicts|stats_.*|.*_"  # facts, groups, and the starts of names
    paths = [*TOP.glob("playbooks/**/*.yml"), *TOP.glob("roles/**/*.yml"), *TOP.glob("plugins/plugin_utils/**/*.py")]
    texts = [path.read_text().replace("{PREFIX}", "rackwise_") for path in paths]
    named = {name for text in texts for name in re.findall(r"\brackwise_\w+", text)}
    assert [name for name in named - TABLE.keys() if not re.fullmatch(f"rackwise_({others})", name)] == []


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("fabric", "[leaf1, spine1]", ("leaf1", "spine1")),
        ("fabric", "['leaf1','spine1']", ("leaf1", "spine1")),
        ("fabric", "leaf1,spine1", ("leaf1", "spine1")),
        ("fabric", "[010, 8, no]", ("010", "8", "no")),
        ("label_sets", "[]", ()),
        ("fleet_hosts", "[gpu, cpu]", "gpu,cpu"),
        ("fleet_hosts", "[a-c]*", "[a-c]*"),
        ("topology_forget", "n[1-2]", {"n1", "n2"}),
        ("topology_forget", "[n1, n2]", {"n1", "n2"}),
        ("topology_forget", "[01-02,7]", {"01", "02", "7"}),
        ("expect", "{gpu: {count: 8}}", {"gpu": {"count": 8}}),
        ("site_labels", "{a: null}", variables(site_labels={"a": None}).site_labels),
        ("cabling_files", f"{TOP}/README.md,{TOP}/COPYING", (f"{TOP}/README.md", f"{TOP}/COPYING")),
        ("rack", "[a]", "[a]"),
    ],
)
def test_values_work_as_people_type_them(name, typed, meant):
    assert getattr(variables(**{name: typed}), name) == meant


@pytest.mark.parametrize(("name", "typed"), [("fabric", "[leaf1,"), ("expect", "{gpu:"), ("aliases", "[a, b")])
def test_a_list_that_a_space_cut_short_is_refused(name, typed):
    with pytest.raises(RackwiseError, match=f"rackwise_{name}: expected"):
        getattr(variables(**{name: typed}), name)


@pytest.mark.parametrize(
    ("role", "given"),
    [
        (
            "health_checks",
            {"expect": {"gpu": {"count": "8.0"}, "rdma": None}, "health_silences": None, "health_labels": None},
        ),
        ("health_checks", {"health_checks": {"GpuEcc": False, "GpuXid": {"mode": "off"}}}),
        ("slurm", {"slurm_block_sizes": 18, "slurm_domain_size": "", "slurm_compact": "", "slurm_version": 24.11}),
        (
            "slurm",
            {"slurm_block_sizes": "[18,144]", "slurm_slots": {"a": ["b"]}, "rail_subnets": True, "state_dir": None},
        ),
    ],
)
def test_a_roles_spec_admits_what_the_playbooks_do(role, given):
    result = ArgumentSpecValidator(options(role)).validate({f"rackwise_{name}": each for name, each in given.items()})
    assert result.error_messages == []


def test_a_roles_spec_refuses_a_misspelt_key():
    result = ArgumentSpecValidator(options("health_checks")).validate({"rackwise_expect": {"gpu": {"cuont": 8}}})
    assert "rackwise_expect.gpu.cuont" in result.error_messages[0]
