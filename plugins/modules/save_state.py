#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: save_state
short_description: Internal step - send the changed state to the state host
version_added: 0.1.0
description:
  - Sends the files that the run has changed or removed to C(rackwise_state_host), in one archive.
  - Fails if another job has changed the topology meanwhile, which is then kept.
  - Does nothing without that variable, or in check mode.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Send the changed state to the state host
  rackwise.fleet.save_state:
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
"""

RETURN = r"""
files:
  description: The number of files that were sent.
  returned: with a state host
  type: int
"""
