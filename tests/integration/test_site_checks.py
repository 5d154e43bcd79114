"""The site's checks and accelerators under real Ansible."""

import os

import pytest
from unit.node.test_site_accelerators import ACME, with_cards


def test_a_plays_script_is_found_and_a_commands_output_stays_text(fleet):
    if os.path.exists("/etc/rackwise/health.json"):
        pytest.skip("this machine has the health checks installed")
    (fleet.folder / "files").mkdir()
    (fleet.folder / "files/mine.sh").write_text("#!/bin/sh\necho {{ as it stands }}\n")
    fleet.hosts["a"] = {
        "rackwise_root": str(with_cards("1f9d:1234").write(fleet.root("a"))),
        "rackwise_site_accelerators": [{**ACME, "vendor_id": 0x1F9D}],
        "rackwise_site_checks": {
            "Mine": {"script": "mine.sh"},
            "Braces": {"command": ["printf", r"\173\173 6 * 7 }}"]},
        },
        "rackwise_health_checks": {"Mine": "enforcing"},
    }
    tasks = [
        {"rackwise.fleet.record_health": None, "register": "found"},
        {
            "debug": {
                "msg": "{{ (found.record_json | from_json).checks | dict2items | map(attribute='value.message') }}"
            }
        },
    ]
    plays = [{"hosts": "all", "gather_facts": False, "roles": ["rackwise.fleet.health_checks"], "tasks": tasks}]
    text = fleet.run(plays, "--check", "--diff").text
    for expected in ("+echo {{ as it stands }}", "npd/rackwise-Mine.json", '"{{ 6 * 7 }}"', "expected number of NPUs"):
        assert expected in text
    assert "/usr/local/libexec/rackwise/checks/mine.sh is not installed" in text
