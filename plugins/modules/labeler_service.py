#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: labeler_service
short_description: Keep the labeler's program and systemd unit on a node
version_added: 0.1.0
description:
  - The node's half of M(rackwise.fleet.install_labeler), which supplies the program. Use the C(labeler) role.
author: The rackwise.fleet maintainers (@rackwise)
options:
  state: {description: Whether the service should exist., type: str, choices: [present, absent], default: present}
  program_sha256: {description: The digest of the program that the node should have., type: str}
  program: {description: The program in Base64., type: str}
  path:
    description: The folder that NFD's worker reads. It is made if it is missing.
    type: path
    default: /etc/kubernetes/node-feature-discovery/features.d
  root: {description: The folder under which the machine's files are read., type: path, default: /}
  timeout: {description: Seconds allowed to each vendor tool., type: int, default: 20}
  interval: {description: Seconds between passes., type: int, default: 60}
  tool_interval: {description: Seconds between runs of vendor tools on an unchanged node., type: int, default: 900}
  sets: {description: The sets of labels to write., type: list, elements: str, default: []}
  rbln_family: {description: Write C(rebellions.ai/npu.family)., type: bool, default: true}
  gpu_selectors: {description: Add C(nvidia.com/gpu=true) or C(amd.com/gpu=true)., type: bool, default: false}
  mig_strategy: {description: As in NVIDIA's device plugin., type: str, choices: [none, single, mixed], default: none}
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Shows what has changed in diff mode.
    support: full
"""

EXAMPLES = r"""
- name: Remove the labeler
  rackwise.fleet.labeler_service:
    state: absent
"""

RETURN = r"""
needs_program:
  description: Nothing was done, because the node lacks the program and O(program) was not given.
  returned: when that is so
  type: bool
"""

import os
from typing import Any, Mapping

from ..module_utils._install_module import run_install_module
from ..module_utils._manage.install.installer import Installer, Program
from ..module_utils._manage.labeler.handover import ROLE
from ..module_utils._manage.labeler.installation import install_labeler, remove_labeler
from ..module_utils._node.features.files import DEFAULT_FOLDER, NODE_FILE
from ..module_utils._node.features.settings import INTERVAL, TOOL_INTERVAL, LabelerSettings
from ..module_utils._node.labels.options import MIG_STRATEGIES, LabelOptions
from ..module_utils._node.machine.host import DEFAULT_TIMEOUT

ARGUMENT_SPEC = {
    "path": {"type": "path", "default": DEFAULT_FOLDER},
    "root": {"type": "path", "default": "/"},
    "timeout": {"type": "int", "default": DEFAULT_TIMEOUT},
    "interval": {"type": "int", "default": INTERVAL.default},
    "tool_interval": {"type": "int", "default": TOOL_INTERVAL.default},
    "sets": {"type": "list", "elements": "str", "default": []},
    "rbln_family": {"type": "bool", "default": True},
    "gpu_selectors": {"type": "bool", "default": False},
    "mig_strategy": {"type": "str", "choices": list(MIG_STRATEGIES), "default": "none"},
}


def install(installer: Installer, given: Mapping[str, Any], program: Program) -> None:
    settings = LabelerSettings(
        path=os.path.join(os.path.abspath(given["path"]), NODE_FILE),
        labels=LabelOptions(tuple(given["sets"]), given["rbln_family"], given["gpu_selectors"], given["mig_strategy"]),
        root=given["root"],
        timeout=given["timeout"],
        interval=given["interval"],
        tool_interval=given["tool_interval"],
    )
    install_labeler(installer, settings, program)


def main() -> None:
    run_install_module(ROLE, ARGUMENT_SPEC, install, lambda installer, _given: remove_labeler(installer))


if __name__ == "__main__":
    main()
