# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: records
short_description: Read what the collection's playbooks have stored
version_added: 0.2.0
description:
  - Reads the state folder that C(rackwise_state_dir) names, and contacts no host.
  - In check mode it sees what the run would have stored.
  - What has not been stored is an error, which names the playbook to run.
author: The rackwise.fleet maintainers (@rackwise)
options:
  _terms:
    description:
      - V(placements) is each host's place, as the filters take it. V(layout) is the Slurm layout in force.
      - V(facts), V(verdicts) and V(labels) are one host's, and need O(host). The labels include those of its place.
      - V(expect) is the build that O(host) has, in the form of C(rackwise_expect), for a person to review and adopt.
    type: list
    elements: str
    required: true
  host:
    description: An inventory name. With V(placements), only that host is given.
    type: str
  name:
    description: The layout's name, where C(rackwise_slurm_topologies) has several.
    type: str
    default: default
notes:
  - With C(rackwise_state_host), an earlier play must have fetched the folder, as C(rackwise.fleet.topology) does.
"""

EXAMPLES = r"""
- name: Write a topology.conf of our own from the stored layout
  ansible.builtin.copy:
    content: "{{ lookup('rackwise.fleet.records', 'layout') | rackwise.fleet.to_topology_conf }}"
    dest: /tmp/topology.conf
    mode: "0644"

- name: Show a host's GPUs without contacting it
  ansible.builtin.debug:
    msg: "{{ lookup('rackwise.fleet.records', 'facts', host='gpu001').rackwise_gpu.devices }}"

- name: Save a host's build, to compare it with the order
  ansible.builtin.copy:
    content: "{{ {'rackwise_expect': lookup('rackwise.fleet.records', 'expect', host='gpu001')} | to_nice_yaml }}"
    dest: /tmp/expect.yml
    mode: "0644"
"""

RETURN = r"""
_raw:
  description: One mapping for each term.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._ansible.lookup import lookup_task
from ..plugin_utils._fleet.steps.records import look_up


class LookupModule(LookupBase):
    def run(self, terms: list[object], variables: dict[str, Any] | None = None, **kwargs: object) -> list[object]:
        self.set_options(direct=kwargs)
        with lookup_task(self, variables) as task:
            return [look_up(task, term, self.get_option("host"), self.get_option("name")) for term in terms]
