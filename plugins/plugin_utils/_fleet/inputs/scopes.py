"""The one lookup: whose value a variable has, by its scope."""

from __future__ import annotations

import contextlib
import difflib
import functools
import itertools
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from typing import Any, Protocol

from ....module_utils._node.base.errors import RackwiseError, errors_at
from ....module_utils._node.base.values import shown, spelling
from ....module_utils._node.model.facts.node import FACT_PREFIX, SUBJECTS
from .declaring import PREFIX
from .hostlist import abridge
from .variables import TABLE, Variables

# The facts, and what the inventory plugin sets. AWX also hands on what an earlier job of a workflow published.
_KNOWN = {*TABLE, *(FACT_PREFIX + subject for subject in SUBJECTS), f"{PREFIX}record", f"{PREFIX}verdicts"}
_PUBLISHED = f"{PREFIX}stats_"
_NETWORK_CONNECTIONS = ("network_cli", "httpapi", "netconf", "grpc", "napalm")


class View(Protocol):
    """A host's variables."""

    raw: Mapping[str, Any]  # before templating

    def evaluate(self, name: str) -> object:
        """None for one that is not set."""


class Inventory(Protocol):
    """The hosts, as a task sees them."""

    host: str  # the task's own
    in_play: Sequence[str]

    def matching(self, pattern: str | None) -> list[str]:
        """Whatever ``--limit`` says. None stands for the play's pattern."""

    def in_task(self, host: str | None) -> View:
        """What this task would see on that host. Without one: what the command line, the play and the role give."""

    def in_inventory(self, host: str) -> View:
        """Without the variables of the play and the role."""


def is_network_connection(connection: object, network_os: object = None) -> bool:
    """Modules for such a host run on the control node, which they would describe in its place."""
    plugin = str(connection).rpartition(".")[2]
    return plugin in _NETWORK_CONNECTIONS or (plugin == "local" and bool(network_os))


class Scopes:
    """``warn_once`` takes a subject and a message."""

    def __init__(self, inventory: Inventory, warn_once: Callable[[str, str], None]) -> None:
        self.inventory, self._warn_once = inventory, warn_once
        self.view = functools.cache(inventory.in_task)
        self._fleet_value = functools.cache(self._vote)
        self._known: dict[tuple[str, int], Any] = {}
        self._controller: str | None = None
        # A task that runs once does so as the first host, and a network device need not have the fleet's settings.
        nodes = itertools.filterfalse(self.is_network_device, itertools.chain([inventory.host], inventory.in_play))
        self.own = self.of(next(nodes, inventory.host))

    def of(self, host: str) -> Variables:
        return Variables(functools.partial(self._lookup, host), self._known)

    def as_listed(self, host: str) -> Variables:
        """By the inventory alone."""
        return Variables(self.inventory.in_inventory(host).evaluate, self._known)

    def as_if_in_play(self, host: str) -> Variables:
        """With the play's variables, even if the play does not cover the host."""
        return Variables(self.view(host).evaluate, self._known)

    def act_for_the_fleet(self) -> None:
        """For a role on Slurm's controller: it has a say in the fleet's values, and its variables reach every node."""
        self._controller = self.inventory.host

    def is_network_device(self, host: str) -> bool:
        view = self.view(host)
        with contextlib.suppress(RackwiseError):  # Ansible reports it, if it is ever asked to connect
            return is_network_connection(view.evaluate("ansible_connection"), view.raw.get("ansible_network_os"))
        return False

    @functools.cached_property
    def network_devices(self) -> list[str]:
        return list(filter(self.is_network_device, self.inventory.matching(self.own.fleet_hosts)))

    @functools.cached_property
    def fleet(self) -> dict[str, None]:
        """In the inventory's order. A slice of an AWX job may have none."""
        devices = set(self.network_devices)
        return {host: None for host in self.inventory.matching(self.own.fleet_hosts) if host not in devices}

    @functools.cached_property
    def in_play(self) -> list[str]:
        return [host for host in self.inventory.in_play if not self.is_network_device(host)]

    def select(self, pattern: str, variable: str) -> list[str]:
        if hosts := self.inventory.matching(pattern):
            return hosts
        raise RackwiseError(f"{variable}: no host in the inventory matches {pattern!r}")

    def refuse_disagreement(self, names: Iterable[str], hosts: Sequence[str], advice: str) -> None:
        """A host that leaves a variable unset has its default."""
        for name in names:
            values: dict[str, str] = {}
            for host in hosts:
                with errors_at(host):
                    values.setdefault(repr(getattr(self.of(host), name.removeprefix(PREFIX))), host)
            if len(values) > 1:
                both = " and ".join(list(values.values())[:2])
                raise RackwiseError(f"{name} must be the same for all hosts, but differs between {both}; {advice}")

    def check_names(self, hosts: Iterable[str]) -> None:
        """A misspelt name would leave its variable at the default, and so could turn a fault into a pass."""
        unknown: dict[str, list[str]] = {}
        for host in hosts:
            for name in map(str, self.view(host).raw.keys() - _KNOWN):
                if name.lower().startswith(PREFIX) and not name.startswith(_PUBLISHED):
                    unknown.setdefault(name, []).append(host)
        for name, having in sorted(unknown.items()):
            nearest = max(TABLE, key=lambda known: difflib.SequenceMatcher(None, name.lower(), known).ratio())
            message = f"{name}, on {abridge(having)}, is not a variable of rackwise.fleet; did you mean {nearest}?"
            if any(self.of(host).strict_variables for host in having):
                raise RackwiseError(message)
            self._warn_once(name, message)

    def _lookup(self, host: str, name: str) -> object:
        if name in TABLE and TABLE[name].scope == "fleet":
            return self._fleet_value(name)
        if host == self.inventory.host or name not in self.view(None).raw or host in self._covered:
            return self.view(host).evaluate(name)
        if self._controller:
            with contextlib.suppress(RackwiseError):  # it may be made of variables that only the Slurm controller has
                return self.view(host).evaluate(name)
        return self.inventory.in_inventory(host).evaluate(name)

    @functools.cached_property
    def _covered(self) -> Container[str]:
        """The hosts that the play's variables are meant for."""
        return set(self.inventory.matching(None))

    @functools.cached_property
    def _is_implicit_localhost(self) -> bool:
        return self.inventory.host not in self.inventory.matching("all")

    def _vote(self, name: str) -> object:
        """A value of the command line, the play or the role is in every host's view, and so leaves no voter."""
        given, hosts = self.view(None).raw.get(name), [*self.fleet, *filter(None, [self._controller])]
        voters = self._setting(name, given, hosts)
        if not voters and self._is_implicit_localhost:  # whose play may have used set_fact or include_vars
            return self.view(self.inventory.host).evaluate(name)
        if voters and given is not None:  # it is a role's default, which a host may also have chosen
            voters = [host for host in hosts if self.inventory.in_inventory(host).raw.get(name) is not None] or voters
        value = self._agreed(name, sorted(voters)) if voters else self.view(None).evaluate(name)
        outsiders = self._setting(name, given, set(self.inventory.in_play).difference(hosts))
        if unheard := [host for host in outsiders if not voters or self._raw(host, name) != self._raw(voters[0], name)]:
            self._warn_once(
                name,
                f"{name}, on {abridge(unheard)}, is not the fleet's value: "
                f"outside {PREFIX}fleet_hosts it counts only for the slurm role on that host",
            )
        return value

    def _raw(self, host: str, name: str) -> object:
        return self.view(host).raw.get(name)

    def _setting(self, name: str, given: object, hosts: Collection[str]) -> list[str]:
        return [host for host in hosts if self._raw(host, name) not in (None, given)]

    def _agreed(self, name: str, voters: Sequence[str]) -> object:
        chosen: tuple[str, object, object] | None = None
        for host in voters:
            with errors_at(host):
                value = self.view(host).evaluate(name)
                meaning = TABLE[name].__get__(Variables({name: value}.get, self._known), Variables)
            if chosen and value is not None and _comparable(meaning) != chosen[2]:
                both = f"{chosen[0]} has {shown(chosen[1])} and {host} has {shown(value)}"
                both = f"{chosen[0]} and {host} differ" if TABLE[name].kind.is_secret else both
                raise RackwiseError(f"{name} is one value for the whole fleet, but {both}")
            chosen = chosen or (None if value is None else (host, value, _comparable(meaning)))
        return chosen[1] if chosen else None


def _comparable(value: object) -> object:
    """Equal for ``[18, 144]`` and for the same list typed into an INI file."""
    if isinstance(value, Mapping):
        return {str(key): _comparable(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [_comparable(each) for each in value]
    return value if isinstance(value, frozenset) else spelling(value)
