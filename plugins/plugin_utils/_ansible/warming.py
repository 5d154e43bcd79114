"""Work that every host's task would repeat. Done in Ansible's main process, it is inherited by each worker."""

from __future__ import annotations

import contextlib
import functools
import gc

from ansible.errors import AnsibleError
from ansible.plugins.loader import lookup_loader, test_loader

from ...module_utils._node.base.errors import RackwiseError
from ...module_utils._node.model.facts.node import NodeFacts
from .._fleet.inputs.declaring import PREFIX
from .._fleet.inputs.decode import prepare_decoders
from .._fleet.inputs.variables import TABLE, Variables
from .._fleet.labels.program import program_sha256
from .._fleet.state.health import HealthRecord


@functools.cache
def warm_up() -> None:
    """For an action's file to call, since the main process imports that before it starts the first worker."""
    prepare_decoders(NodeFacts, HealthRecord)
    # Whatever fails here fails again in the task that needs it, which can report it.
    with contextlib.suppress(RackwiseError):
        defaults = Variables(lambda _name: None)
        for name in TABLE:
            getattr(defaults, name.removeprefix(PREFIX))  # a default is parsed when it is first read
        program_sha256()  # and with it archspec's table
    with contextlib.suppress(AnsibleError):
        test_loader.get("rackwise.fleet.network_connection")
        lookup_loader.get("rackwise.fleet.enabled_roles", class_only=True)
    gc.freeze()  # or a worker's first collection would touch, and so copy, all that it inherited
