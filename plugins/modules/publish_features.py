#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: publish_features
short_description: Internal step - write a node's labels to features.d
version_added: 0.1.0
description:
  - Makes the node's labels on the control node, and writes them with M(rackwise.fleet.feature_files).
  - Gathers the facts first, unless the C(discover) playbook did so in this run.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Write a node's labels to features.d
  rackwise.fleet.publish_features:
"""

RETURN = r"""
changed_files:
  description: The paths that were written or removed.
  returned: success
  type: list
  elements: str
"""
