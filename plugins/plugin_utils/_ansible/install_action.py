"""What the actions that install the program share."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping

from .._fleet.labels.program import build_program
from .action import RackwiseAction, Result


class InstallAction(RackwiseAction):
    def install(self, module: str, arguments: Mapping[str, object]) -> Result:
        """The program travels only to a host that lacks it, so an unchanged host costs one module run."""
        program = build_program()
        arguments = {**arguments, "program_sha256": hashlib.sha256(program).hexdigest()}
        result = self.run_module(module, arguments)
        if result.get("needs_program"):
            return self.run_module(module, {**arguments, "program": base64.b64encode(program).decode()})
        return result
