"""Every name that the release documents still exists. Names may be added."""

import json
import re
import subprocess

import pytest
import yaml
from support.playbooks import BIN, ansible_environment
from support.release import CHECKOUT

# What a caller relies on. Types may widen and descriptions may change.
KEPT = ("default", "positional")
SETS = ("choices", "aliases")
NESTED = ("options", "suboptions", "contains", "return")


def stems(version, pattern):
    return {path.stem for path in version.tree.glob(pattern) if not path.stem.startswith("_")}


def broken_promises(old, new, where):
    """``old`` and ``new`` describe one plugin, option or returned key, as Ansible's documentation does."""
    if new is None:
        yield f"{where} is gone"
        return
    for key in KEPT:
        if old.get(key) is not None and new.get(key) != old[key]:
            yield f"{where}: {key} was {old[key]!r}, is {new.get(key)!r}"
    for key in SETS:
        takes_anything = key == "choices" and key not in new
        if not takes_anything and (lost := [each for each in old.get(key, ()) if each not in new.get(key, ())]):
            yield f"{where}: {key} lost {lost}"
    for key in NESTED:
        before, now = old.get(key) or {}, new.get(key) or {}
        for name in before:
            yield from broken_promises(before[name], now.get(name), f"{where}.{name}")
        for name in now if key in old else ():
            if now[name].get("required") and not before.get(name, {}).get("required"):
                yield f"{where}.{name} has become required"


def documentation(version, kind, names, folder):
    command = [BIN / "ansible-doc", "--json", "--type", kind, *(f"rackwise.fleet.{name}" for name in names)]
    environment = {**ansible_environment(folder), **version.environment}
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
    return {name: {**each["doc"], "return": each["return"]} for name, each in json.loads(done.stdout).items()}


@pytest.mark.parametrize(
    ("kind", "files"), [("module", "modules/*.py"), ("filter", "filter/*.yml"), ("inventory", "inventory/*.py")]
)
def test_plugins_keep_their_options_and_what_they_return(release, tmp_path, kind, files):
    names = stems(release, f"plugins/{files}")
    old, new = (documentation(version, kind, names, tmp_path) for version in (release, CHECKOUT))
    assert len(old) == len(names) > 0
    assert all(each["filename"].startswith(str(release.tree)) for each in old.values())
    assert [each for name in old for each in broken_promises(old[name], new.get(name), name)] == []


@pytest.mark.parametrize("pattern", ["plugins/action/*.py", "playbooks/*.yml", "roles/*"])
def test_actions_playbooks_and_roles_exist(release, pattern):
    assert stems(release, pattern)
    assert stems(release, pattern) - stems(CHECKOUT, pattern) == set()


def of_each_role(release, file):
    for role in sorted(stems(release, "roles/*")):
        yield role, *(yaml.safe_load((each.tree / "roles" / role / file).read_text()) for each in (release, CHECKOUT))


def test_the_defaults_of_roles_keep_their_values(release):
    for role, old, new in of_each_role(release, "defaults/main.yml"):
        assert {name: new.get(name) for name in old} == old, role


def test_roles_keep_their_options(release):
    for role, old, new in of_each_role(release, "meta/argument_specs.yml"):
        for entry, spec in old["argument_specs"].items():
            assert list(broken_promises(spec, new["argument_specs"].get(entry), role)) == []


def accepted(*command):
    """The flags, choices and environment variables that the command's help names."""
    text = subprocess.run([*command, "--help"], stdout=subprocess.PIPE, text=True, check=True).stdout
    flags = re.findall(r"(?m)(?:^  |, )(--?[A-Za-z][\w-]*)", text)
    choices = [each for listed in re.findall(r"\{(\S+)\}", text) for each in listed.split(",")]
    return {*flags, *choices, *re.findall(r"\b[A-Z]+_[A-Z_]+", text)}


def test_the_program_keeps_its_commands_flags_and_other_names(release, programs):
    commands, aliases = release.ask("""
        from PLUGINS.module_utils._node.cli.main import ALIASES, COMMANDS
        print(json.dumps([list(COMMANDS), list(ALIASES)]))
    """)
    for program in programs:
        for alias in aliases:
            program.with_name(alias).symlink_to(program)
    for name, *words in [["rackwise"], *(["rackwise", each] for each in commands), *([each] for each in aliases)]:
        old, new = (accepted(program.with_name(name), *words) for program in programs)
        assert "--version" in old
        assert old - new == set(), (name, words)
