#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: install_health_checks
short_description: Internal step - install or remove the health checks
version_added: 0.1.0
description:
  - Builds the C(rackwise) program on the control node, and installs it with M(rackwise.fleet.health_service).
  - Writes values for the Helm chart of Node Problem Detector to the state folder, and removes retired conditions.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Install the health checks
  rackwise.fleet.install_health_checks:
"""

RETURN = ""
