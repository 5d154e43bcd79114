"""What a run changed, and what it could not."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....module_utils._node.base.atomic import Change
from ....module_utils._node.base.errors import RackwiseError
from ..inputs.hostlist import abridge

_MOST_CAUSES = 10


@dataclass
class Outcome:
    """Several threads append to these lists."""

    check_mode: bool
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # what, and why
    conflicts: list[tuple[str, str, str]] = field(default_factory=list)  # node, key and owner

    @contextlib.contextmanager
    def attempting(self, subject: str) -> Iterator[None]:
        """A failure is noted, and the run goes on."""
        try:
            yield
        except RackwiseError as error:
            self.failures.append((subject, str(error)))

    def failure_message(self) -> str:
        subjects = defaultdict(list)
        for subject, cause in sorted(self.failures):
            subjects[cause.replace(f' "{subject}"', "")].append(subject)
        lines = [f"{abridge(names)}: {cause}" for cause, names in subjects.items()]
        rest = [name for names in list(subjects.values())[_MOST_CAUSES:] for name in names]
        return "; ".join([*lines[:_MOST_CAUSES], *([f"{abridge(rest)} failed too"] if rest else [])])

    def conflict_messages(self) -> Iterator[str]:
        by_owner: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        for node, key, owner in self.conflicts:
            by_owner[owner][0].add(node)
            by_owner[owner][1].add(key)
        for owner, (nodes, keys) in sorted(by_owner.items()):
            yield f"{abridge(nodes)}: not set, since {owner} owns them with other values: {', '.join(sorted(keys))}"
