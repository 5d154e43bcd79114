"""Documentation that must match the code."""

import dataclasses
import importlib
import typing
from pathlib import Path

import pytest
import yaml
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.version import VERSION
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import SUBJECTS, NodeFacts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.decode import field_types, without_none
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.node_settings import read_node_settings

TOP = Path(__file__).parents[2]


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
