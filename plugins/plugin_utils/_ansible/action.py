"""The edge between action plugins and the steps."""

from __future__ import annotations

import gc
from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from .._fleet.steps.task import Result, Step, Task, UnreachableError
from .private import ActionEngine, WithoutConnection


class StepAction(ActionBase):
    """Runs ``step``, which is set up by ``rackwise_*`` variables."""

    step: ClassVar[Step]
    options: ClassVar[Mapping[str, Mapping[str, object]]] = {}

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        # This worker is a fork that ends with the task. Collections would walk all of Ansible's heap, again and again.
        gc.freeze()
        gc.set_threshold(100_000)
        super().run(tmp, task_vars)
        __, arguments = self.validate_argument_spec(dict(self.options))
        engine = ActionEngine(self, task_vars or {})
        engine.warn_of_lost_variables()  # first, since their loss may be why the step fails
        try:
            result = Task(engine, arguments).run(type(self).step)
        except UnreachableError as error:
            raise AnsibleConnectionFailure(str(error)) from None
        finally:
            engine.clean_up()
        return {**result, "warnings": engine.module_warnings} if engine.module_warnings else result


class FleetAction(WithoutConnection, StepAction):
    """For a step that contacts no host."""
