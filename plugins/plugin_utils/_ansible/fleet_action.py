"""What the actions that work on the whole fleet share."""

from __future__ import annotations

import contextlib
import functools
import gc
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from ...module_utils._node.base.errors import RackwiseError
from ...module_utils._node.model.facts.node import NodeFacts
from .._fleet.inputs.decode import read_facts
from .._fleet.inputs.times import now
from .._fleet.model.members import Member, read_member, refuse_duplicate_names
from .._fleet.model.record import digest
from .._fleet.slurm.site.nodes import SlurmHost, read_node_choices
from .._fleet.state.facts import load_facts, load_record
from .._fleet.state.folder import DamagedFileError
from .._fleet.steps.fleet_settings import FleetSettings
from .._fleet.topology.locating import Fleet, locate_fleet
from .action import DISCOVERY, RackwiseAction, Result, discovered_facts
from .host_variables import HostVariables


class FleetAction(RackwiseAction):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        # This worker is a fork that ends with the task. Collections would walk all of Ansible's heap, again and again.
        gc.freeze()
        gc.set_threshold(100_000)
        return super().run(tmp, task_vars)

    def select(self, pattern: str, variable: str) -> list[str]:
        hosts = self.hosts_matching(pattern)
        if not hosts:
            raise RackwiseError(f"{variable}: no host in the inventory matches {pattern!r}")
        return hosts

    def locate(self, settings: FleetSettings) -> Fleet:
        self.job.refuse_slice()
        members = [self._member(host) for host in self.select(settings.hosts, "rackwise_fleet_hosts")]
        refuse_duplicate_names(members)
        return locate_fleet(members, settings, self.state)

    def slurm_hosts(self, fleet: Fleet, settings: FleetSettings) -> Iterator[SlurmHost]:
        chosen = set(self.select(settings.topologies.hosts, "rackwise_slurm_hosts"))
        for member in (member for member in fleet.members if member.name in chosen):
            hostvars = self.host_variables(member.name)
            with about(member.name):
                choices = read_node_choices(hostvars.variables)
            yield SlurmHost(member.slurm_name, self.facts_of(member.name, hostvars), choices)

    def facts_of(self, host: str, hostvars: HostVariables) -> NodeFacts | None:
        previewed = discovered_facts(hostvars.raw) if self.state.check_mode else None
        return read_facts(previewed) if previewed else load_facts(self.state, host)

    def _member(self, host: str) -> Member:
        hostvars = self.host_variables(host)
        facts = discovered_facts(hostvars.raw)
        with about(host):
            member = read_member(host, hostvars.variables)
        try:
            # Check mode stores nothing, yet should preview what this run found.
            record = digest(facts, now()) if facts and self.state.check_mode else load_record(self.state, host)
        except DamagedFileError as error:
            self.state.warnings.append(f"{error}; {host} keeps its last placement")
            record = None
        return replace(member, record=record, answered=facts is not None if DISCOVERY in hostvars.raw else None)


Action = TypeVar("Action", bound=FleetAction)


def one_at_a_time(act: Callable[[Action], Result]) -> Callable[[Action], Result]:
    """For an action that writes fleet-wide files, which must all come from one run."""

    @functools.wraps(act)
    def locked(action: Action) -> Result:
        with action.state.locked():
            return act(action)

    return locked


@contextlib.contextmanager
def about(host: str) -> Iterator[None]:
    """Ansible reports a run-once task under whichever host came first, so an error must name its own."""
    try:
        yield
    except RackwiseError as error:
        raise RackwiseError(f"{host}: {error}") from None
