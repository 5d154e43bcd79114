#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: fetch_state
short_description: Internal step - fetch the state folder from the state host
version_added: 0.1.0
description:
  - Copies the state folder from C(rackwise_state_host) to a folder that only this run uses, in one archive.
  - Fails if that host can't be reached. Fetches nothing without that variable.
author: The rackwise.fleet maintainers (@rackwise)
options:
  fleet_wide:
    description: Whether the steps that follow need the whole inventory. If so, a sliced AWX job is refused.
    type: bool
    default: false
  records:
    description: Whose records to fetch. By default those of the play's hosts, and with O(fleet_wide=true) all.
    type: str
    choices: [play, all]
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Fetch the state folder from the state host
  rackwise.fleet.fetch_state:
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
"""

RETURN = r"""
files:
  description: The number of files that were fetched.
  returned: with a state host
  type: int
"""
