"""The tests' own cache, support/code_cache.py, must never run code that has since been edited."""

import os
from pathlib import Path

import pytest
from support.release import Version

NAME = "ansible_collections/rackwise/fleet"
MODULE = """
from ansible.module_utils.basic import AnsibleModule
from ..module_utils.word import WORD
AnsibleModule({}).exit_json(word=WORD)
"""
FILTER = """
from ..module_utils.word import WORD
class FilterModule:
    def filters(self):
        return {"beside": lambda other: f"{WORD} and {other}"}
"""
TASKS = [{"rackwise.fleet.say": {}, "register": "said"}, {"debug": {"msg": "{{ said.word | rackwise.fleet.beside }}"}}]


@pytest.mark.skipif(not os.environ.get("RACKWISE_CODE_CACHE"), reason="the cache is turned off")
def test_an_edit_reaches_the_control_node_and_the_payload(fleet):
    tree = fleet.folder / "collections" / NAME
    for name, text in {"modules/say.py": MODULE, "filter/beside.py": FILTER, "module_utils/word.py": ""}.items():
        (tree / "plugins" / name).parent.mkdir(parents=True)
        (tree / "plugins" / name).write_text(text)
    fleet.environment = Version(tree, fleet.folder / "collections").environment
    fleet.hosts["node"] = {}
    entries, counts = Path(os.environ["RACKWISE_CODE_CACHE"], "entries"), []
    for word in ("one", "two"):
        (tree / "plugins/module_utils/word.py").write_text(f"WORD = {word!r}\n")
        os.utime(tree / "plugins/module_utils/word.py", (0, 0))  # neither its size nor its time tells
        assert f"{word} and {word}" in fleet.run([{"hosts": "all", "gather_facts": False, "tasks": TASKS}]).text
        counts.append(len(os.listdir(entries)))
    assert counts[0] < counts[1], "the runs did not use the cache"
