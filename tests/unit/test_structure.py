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
