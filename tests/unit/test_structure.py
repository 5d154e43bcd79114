"""Rules about the source tree, and documentation that must match the code."""

import ast
import dataclasses
import importlib
import sys
import typing
from pathlib import Path

import pytest
import yaml
from ansible_collections.rackwise.fleet.plugins.module_utils._node.facts.node import SUBJECTS, NodeFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.version import VERSION
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.decode import field_types, without_none
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.node_settings import read_node_settings
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.variables import Variables

TOP = Path(__file__).parents[2]
NODE = "plugins.module_utils._node"
FLEET = "plugins.plugin_utils._fleet"
MACHINE_ACCESS = ("os", "pathlib", "shutil", "socket", "subprocess", "platform", "glob", "time")


def imports(package):
    """Each file's name with each module that it imports."""
    files = list((TOP / package.replace(".", "/")).rglob("*.py"))
    assert files
    for path in files:
        parts = path.relative_to(TOP).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield path.name, ".".join([*(parts[: -node.level] if node.level else ()), *filter(None, [node.module])])


def test_node_code_uses_only_the_standard_library():
    foreign = [(file, name) for file, name in imports(NODE) if name.split(".")[0] not in sys.stdlib_module_names]
    assert [(file, name) for file, name in foreign if not name.startswith(NODE)] == []


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        (f"{NODE}.facts", (*MACHINE_ACCESS, f"{NODE}.host", f"{NODE}.probes", f"{NODE}.labels")),
        (f"{NODE}.probes", (*MACHINE_ACCESS, f"{NODE}.labels", f"{NODE}.outputs", f"{NODE}.cli")),
        (f"{NODE}.labels", (*MACHINE_ACCESS, f"{NODE}.host", f"{NODE}.probes", f"{NODE}.outputs")),
        (f"{NODE}.readings", (*MACHINE_ACCESS, f"{NODE}.host", f"{NODE}.probes", f"{NODE}.checks")),
        (f"{NODE}.checks", (*MACHINE_ACCESS, f"{NODE}.host", f"{NODE}.probes", f"{NODE}.outputs")),
        (FLEET, ("ansible", f"{NODE}.probes")),
        (f"{FLEET}.slurm", (*MACHINE_ACCESS, f"{FLEET}.sources", f"{FLEET}.state")),
        (f"{FLEET}.sources", (f"{FLEET}.slurm", f"{FLEET}.topology_labels")),
    ],
)
def test_imports_point_inward(package, forbidden):
    prefixes = tuple(f"{name}." for name in forbidden)
    assert [(file, name) for file, name in imports(package) if f"{name}.".startswith(prefixes)] == []


def test_the_program_has_the_collections_version():
    assert yaml.safe_load((TOP / "galaxy.yml").read_text())["version"] == VERSION


def assert_documented(record, documented):
    assert list(documented["contains"]) == list(field_types(record))
    for name, kind in field_types(record).items():
        kind, entry = without_none(kind), documented["contains"][name]
        item = typing.get_args(kind)[0] if typing.get_origin(kind) is tuple else kind
        if dataclasses.is_dataclass(item) and "contains" not in entry:
            assert all(f"C({field})" in entry["description"] for field in field_types(item))
        elif dataclasses.is_dataclass(item):
            assert_documented(item, entry)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_every_fact_is_documented(subject):
    module = importlib.import_module(f"ansible_collections.rackwise.fleet.plugins.modules.{subject}_facts")
    documented = yaml.safe_load(module.RETURN)["ansible_facts"]["contains"][f"rackwise_{subject}"]
    assert_documented(without_none(field_types(NodeFacts)[subject]), documented)


@pytest.mark.parametrize("role", sorted(path.name for path in (TOP / "roles").iterdir()))
def test_a_roles_defaults_match_its_argument_spec(role):
    options = yaml.safe_load((TOP / f"roles/{role}/meta/argument_specs.yml").read_text())["argument_specs"]["main"][
        "options"
    ]
    defaults = yaml.safe_load((TOP / f"roles/{role}/defaults/main.yml").read_text())
    assert defaults == {name: option["default"] for name, option in options.items() if "default" in option}


def test_the_features_roles_defaults_are_those_of_the_playbooks():
    defaults = yaml.safe_load((TOP / "roles/features/defaults/main.yml").read_text())
    assert read_node_settings(Variables(defaults.get)) == read_node_settings(Variables({}.get))
