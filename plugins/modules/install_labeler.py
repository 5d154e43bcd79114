#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: install_labeler
short_description: Internal step - install or remove the labeler service
version_added: 0.1.0
description:
  - Builds the C(rackwise) program on the control node, and installs it with M(rackwise.fleet.labeler_service).
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Install the labeler
  rackwise.fleet.install_labeler:
"""

RETURN = ""
