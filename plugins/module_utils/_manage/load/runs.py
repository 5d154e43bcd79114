"""One call of the module ``load_runs``: it stops, looks, starts and reports, in that order."""

from __future__ import annotations

import contextlib
import fcntl
import math
import os
import time
from typing import Callable, Iterator, NamedTuple, Sequence

from ..._node.base.errors import RackwiseError, trying_to
from ..._node.base.guarding import holding
from ..._node.machine.host import Host
from ..._node.model.named_hardware import SiteAccelerators
from . import supervisor
from .detaching import detach
from .folders import CommandFolder, LoadStatus, RunFolder, digest, is_locked, lock, open_base, remove
from .program import trusted_program
from .supervisor import LoadOrder, Supervisor
from .usage import why_busy

MAX_SECONDS = 30 * 24 * 3600
_SECONDS_TO_LAUNCH = 10


class LoadRequest(NamedTuple):
    run: str
    lease: float
    start: Sequence[LoadOrder] = ()
    stop: Sequence[str] = ()
    look: bool = False
    finish: bool = False
    host_name: str = ""
    site_accelerators: SiteAccelerators = ()


class LoadAnswer(NamedTuple):
    runs: dict[str, LoadStatus]
    busy: str | None
    changed: bool


def serve(host: Host, request: LoadRequest, check_mode: bool = False) -> LoadAnswer:
    began = time.monotonic()
    _check(request)
    with trying_to("keep track of the tests"):
        visit = _LoadVisit(host, request, check_mode)
        visit.renew()
        ended = visit.stop()
        busy = visit.look() if request.look or request.start else None
        starts = bool(request.start) and not busy
        if starts and check_mode:
            ended.update({each.id: LoadStatus(each.id, "not_started", stderr="check mode") for each in request.start})
        elif starts:
            busy = visit.start(began)
        visit.renew()  # again, since a look or a stop can be slow
        return LoadAnswer({**ended, **visit.statuses()}, busy, bool(ended) or (starts and not busy))


def _check(request: LoadRequest) -> None:
    if not request.run:
        raise RackwiseError("run must not be empty")
    if request.finish and request.start:
        raise RackwiseError("start and finish exclude each other")
    _check_seconds(request.lease, "lease")
    seen = set()
    for order in request.start:
        if order.id in seen:
            raise RackwiseError(f"start: the id {order.id!r} is given twice")
        seen.add(order.id)
        if not order.command or not order.command[0] or "\0" in "".join(order.command):
            raise RackwiseError(f"start: {order.id}: command must be a program and its arguments")
        _check_seconds(order.timeout, f"start: {order.id}: timeout")
        if order.delay:
            _check_seconds(order.delay, f"start: {order.id}: delay")


def _check_seconds(seconds: float, name: str) -> None:
    if not 0 < seconds <= MAX_SECONDS:
        raise RackwiseError(f"{name} must be above 0 and at most {MAX_SECONDS} seconds, not {seconds}")


class _LoadVisit:
    def __init__(self, host: Host, request: LoadRequest, check_mode: bool) -> None:
        self._host, self._request, self._check_mode = host, request, check_mode
        self._base = open_base(create=bool(request.start) and not check_mode)
        # Hosts that share a kernel and its /run differ in their root or in their network.
        self._machine = digest(f"{host.root} {os.stat('/proc/self/ns/net').st_ino}")
        self._ours = f"{self._base}/{self._machine}-{digest(request.run)}-"
        self._run = RunFolder(self._ours + digest(request.host_name))

    def renew(self) -> None:
        with self._claims() as claims:
            if self._run in claims and not self._check_mode:
                self._run.renew(self._request.lease)

    def statuses(self) -> dict[str, LoadStatus]:
        return _statuses(self._run.commands()) if self._base else {}

    def stop(self) -> dict[str, LoadStatus]:
        """The last word of each command that ends. Its files go."""
        if self._check_mode or not self._base:
            return {}
        named = [self._run.command(each) for each in self._request.stop]
        folders = self._run.commands() if self._request.finish else named
        for folder in folders:
            folder.ask_to_stop()
        longest = supervisor.GRACE_SECONDS + supervisor.SECONDS_TO_DIE + _SECONDS_TO_LAUNCH
        _wait(lambda: not any(folder.is_live() for folder in folders), longest)
        ended = _statuses(folders)
        with holding(self._base):
            for path in [self._run.path] if self._request.finish else [each.path for each in folders]:
                remove(path)
        return ended

    def look(self) -> str | None:
        with self._claims() as claims:
            if rival := self._rival(claims):
                return rival
        statuses = (folder.read() for claim in claims for folder in claim.commands())
        supervisors = [each.supervisor for each in statuses if each and each.supervisor]
        return why_busy(self._host, supervisors, self._request.site_accelerators)

    def start(self, began: float) -> str | None:
        """Another run may have come since the look, and then this says so."""
        orders = sorted(self._request.start, key=lambda order: not order.is_server)
        for order in orders:
            if os.path.exists(self._run.command(order.id).path):
                raise RackwiseError(f"start: the id {order.id!r} is in use until stop names it")
        with self._claims() as claims:
            if rival := self._rival(claims):
                return rival
            if self._run not in claims:
                os.mkdir(self._run.path, 0o700)
            self._run.renew(self._request.lease)
            if self._run not in claims:
                detach(lambda: _keep(self._run), [lock(self._run.path, fcntl.LOCK_SH)])
        for order in orders:
            self._start(order, began + order.delay)
        return None

    def _start(self, order: LoadOrder, start_at: float) -> None:
        folder = self._run.command(order.id)
        os.mkdir(folder.path, 0o700)
        try:
            order = order._replace(command=(trusted_program(order.command[0]), *order.command[1:]))
        except RackwiseError as error:
            folder.write(LoadStatus(order.id, "not_started", stderr=str(error)))
            return
        folder.write(LoadStatus(order.id, "waiting"))
        locks = [lock(self._run.path, fcntl.LOCK_SH), lock(folder.path, fcntl.LOCK_EX)]
        detach(Supervisor(order, self._run, start_at).supervise, locks)
        is_due = start_at <= time.monotonic()
        _wait(lambda: _is_under_way(folder.read(), is_due), _SECONDS_TO_LAUNCH)

    @contextlib.contextmanager
    def _claims(self) -> Iterator[list[RunFolder]]:
        """The runs that hold this machine, which stay as they are meanwhile. Abandoned folders are cleared away."""
        if not self._base:
            yield []
            return
        with holding(self._base):
            paths = [f"{self._base}/{name}" for name in os.listdir(self._base)]
            held = [path for path in paths if is_locked(path, fcntl.LOCK_EX)]
            for path in set(paths).difference(paths if self._check_mode else held):
                remove(path)
            yield [RunFolder(path) for path in held if os.path.basename(path).startswith(self._machine)]

    def _rival(self, claims: Sequence[RunFolder]) -> str | None:
        left = [claim.seconds_left() for claim in claims if not claim.path.startswith(self._ours)]
        if not left:
            return None
        return f"another accept run is testing it (if that run was killed, it lets go in {math.ceil(max(left))} s)"


def _keep(run: RunFolder) -> None:
    """Holds the node for the run, between its commands too, and clears up once the lease has lapsed."""
    while os.path.isdir(run.path):
        time.sleep(4 * supervisor.POLL_SECONDS)
        if not run.seconds_left() and not any(folder.is_live() for folder in run.commands()):
            with holding(os.path.dirname(run.path)):
                if not run.seconds_left():
                    remove(run.path)
                    return


def _is_under_way(status: LoadStatus | None, is_due: bool) -> bool:
    return status is None or status.state != "waiting" or (status.supervisor is not None and not is_due)


def _statuses(folders: Sequence[CommandFolder]) -> dict[str, LoadStatus]:
    return {status.id: status for status in (folder.read() for folder in folders) if status}


def _wait(is_done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_done() and time.monotonic() < deadline:
        time.sleep(0.005)
