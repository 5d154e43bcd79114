"""``ansible-test sanity`` and antsibull-docs' lint. Exceptions are in ignore-2.19.txt, with their reasons."""

import os

import pytest
from support.versions_lab import copy_project, programs_of, succeed


@pytest.fixture(scope="module")
def lint(tmp_path_factory):
    programs = [programs_of(name) for name in ("linters", "python3.8", "python3.13")]
    # ansible-test refuses a checkout that is only linked into such a folder.
    copy = copy_project(tmp_path_factory.mktemp("linted") / "ansible_collections/rackwise/fleet")
    environment = {"HOME": str(programs[0].parent / "home"), "PATH": os.pathsep.join([*map(str, programs), os.defpath])}
    return lambda command: succeed(*command.split(), cwd=copy, env={**environment, "LC_ALL": "C.UTF-8"})


def test_sanity(lint):
    output = lint("ansible-test sanity --local --python 3.13 --skip-test pylint")
    assert 'Running sanity test "validate-modules"' in output


def test_pylint(lint):
    """On the Python that is shipped, since it is slow, and ruff checks the rest."""
    assert 'Running sanity test "pylint"' in lint("ansible-test sanity --local --python 3.13 --test pylint plugins/")


def test_modules_import_on_the_oldest_python(lint):
    output = lint("ansible-test sanity --local --python 3.8 --test compile --test import")
    assert 'Running sanity test "import" on Python 3.8' in output


def test_plugin_documentation(lint):
    assert lint("antsibull-docs lint-collection-docs --plugin-docs --skip-rstcheck .") == ""
