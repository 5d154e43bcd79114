#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: check_variables
short_description: Internal step - check every host's variables
version_added: 0.1.0
description:
  - Reads the C(rackwise_*) variables of the fleet and of each host, and fails with the name of the first that is
    wrong.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Check every host's variables
  rackwise.fleet.check_variables:
  run_once: true
"""

RETURN = r""""""
