# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: network_connection
short_description: Internal step - tell the connection of a network device
version_added: 0.2.0
description:
  - The playbooks pass such a host over before Ansible opens its connection.
author: The rackwise.fleet maintainers (@rackwise)
options:
  _input:
    description: The name of a connection plugin.
    type: str
    required: true
"""

EXAMPLES = r"""
is_switch: "{{ ansible_connection | default('') is rackwise.fleet.network_connection }}"
"""

RETURN = r"""
_value:
  description: Whether modules for such a host would run on the control node.
  type: bool
"""

from collections.abc import Callable

from ..plugin_utils._fleet.inputs.scopes import is_network_connection


class TestModule:
    def tests(self) -> dict[str, Callable[..., bool]]:
        return {"network_connection": is_network_connection}
