#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: publish_kubernetes
short_description: Internal step - publish labels and topology through the Kubernetes API
version_added: 0.1.0
description:
  - Works on the control node, from the inventory and the stored records, for all the hosts of the play at once.
  - The C(rackwise.fleet.kubernetes) role lists its variables.
requirements:
  - The Python package C(kubernetes), on the control node.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Publish labels and topology through the Kubernetes API
  rackwise.fleet.publish_kubernetes:
  run_once: true
"""

RETURN = r"""
conflicts:
  description: How many labels were not set, because another manager owns them.
  returned: when the cluster was reached
  type: int
nodes:
  description: How many hosts of the run have a Node.
  returned: success
  type: int
written:
  description: How many objects were written or deleted, or in check mode would be.
  returned: when the cluster was reached
  type: int
"""
