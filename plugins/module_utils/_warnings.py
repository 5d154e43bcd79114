"""Ansible does not say which host a warning is from. Private to this collection."""

from __future__ import annotations

import os
from typing import Iterable

from ansible.module_utils.basic import AnsibleModule


def warn_about_host(module: AnsibleModule, warnings: Iterable[str]) -> None:
    for warning in warnings:
        module.warn(f"{module.params['host_name'] or os.uname().nodename}: {warning}")
