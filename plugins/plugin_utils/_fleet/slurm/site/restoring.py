"""Plans the return of earlier files: a set from the history, or those that ours replaced."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.install import GRES_FILE
from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.variables import Variables
from ...model.layout import FlatLayout, Layout
from ...state.slurm_history import FileSet
from ..layout.compare import hosts_in
from .controller import CONF_PLUGINS, Files, SlurmInfo
from .installation import Installation, describe_change, in_force
from .node_files import read_node_files
from .node_installation import describe_node_changes
from .reloading import disrupted
from .safeguards import (
    REMOVAL_ADVICE,
    hosts_before_and_after,
    is_foreign,
    refuse_losses,
    refuse_lost_topologies,
    refuse_named_nodes,
)
from .topologies import CONF, DEFAULT_NAME, YAML, Layouts, kind_of

_TOPOLOGY_FILES = {CONF, YAML}


def plan_removal(controller: SlurmInfo) -> Installation:
    """Our files go, and those that they replaced come back."""
    files = {name: controller.backups.get(name) for name, text in controller.files.items() if is_ours(text)}
    # Slurm may have yet to load what an earlier run restored.
    restored = {name: text for name, text in controller.files.items() if controller.backups.get(name) == text}
    return Installation({**restored, **files}, report=tuple(_describe(controller, files)))


def plan_rollback(controller: SlurmInfo, variables: Variables, target: FileSet) -> Installation:
    """A file that was the site's own then, and is now, is not touched."""
    files: dict[str, str | None] = {name: None for name, text in controller.files.items() if is_ours(text)}
    files |= {
        name: text
        for name, text in target.files.items()
        if name in files or is_ours(text) or controller.files.get(name) == text
    }
    changing = controller.changes_among(files)
    adopted = tuple(name for name in changing if is_foreign(controller, name, variables))
    after = controller.having(files)
    layouts = {}
    if files.keys() & _TOPOLOGY_FILES:
        layouts = layouts_in_force(after, target.layouts.get)
        refuse_lost_topologies(controller, _same_topologies(controller.readable.layouts, layouts), variables)
    return Installation(files, layouts, adopted, report=tuple(_describe(controller, changing)))


def layouts_in_force(controller: SlurmInfo, stored: Callable[[str], Layout | None]) -> dict[str, Layout]:
    return {name: in_force(stored(name), each) or each for name, each in controller.installed.layouts.items()}


def refuse_harm(controller: SlurmInfo, variables: Variables, plan: Installation) -> None:
    """The files are given whole, so no single host can be held back as in an install."""
    files = controller.changes_among(plan.files)
    after = controller.having(files)
    _refuse_unloadable(controller, after, files)
    if controller.includes_nodes and NODES_FILE in files:
        if endangered := controller.busy_among(disrupted(controller, after), variables.slurm_allow_removal):
            raise RackwiseError(
                f"the earlier {NODES_FILE} would end the jobs on {abridge(endangered)}, so nothing was changed; "
                + ("drain them, and run again" if controller.busy else f"Slurm does not answer, and {REMOVAL_ADVICE}")
            )
        refuse_named_nodes(controller, after)
        refuse_losses([(controller.our_sizes.keys(), after.our_sizes.keys())], variables)
    if files.keys() & _TOPOLOGY_FILES and after.file_in_force and after.reads(after.file_in_force):
        old, new = _outgoing(controller, variables), after.installed.layouts
        if new and not all(isinstance(layout, FlatLayout) for layout in new.values()):
            refuse_losses(hosts_before_and_after(old, new, _same_topologies(old, new)), variables)
            busy = controller.busy_among(hosts_in(old) - hosts_in(new), if_unknown_none=True)
            if busy and not variables.slurm_allow_removal:
                raise RackwiseError(f"{abridge(busy)} would leave the topology, and have jobs; {REMOVAL_ADVICE}")


def _outgoing(controller: SlurmInfo, variables: Variables) -> Layouts:
    try:
        return (controller.readable if variables.slurm_allow_removal else controller.installed).layouts
    except RackwiseError as error:
        raise RackwiseError(f"{error}; to replace it, run once with {PREFIX}slurm_allow_removal=true") from None


def _refuse_unloadable(controller: SlurmInfo, after: SlurmInfo, files: Files) -> None:
    if files.keys() & _TOPOLOGY_FILES and after.file_in_force != YAML and controller.plugin in CONF_PLUGINS:
        if after.file_in_force is None:
            raise RackwiseError(f"Slurm would not start without {CONF}; take TopologyPlugin out of slurm.conf first")
        if (kind := kind_of(after.installed.layouts[DEFAULT_NAME])) not in CONF_PLUGINS:
            raise RackwiseError(f"the earlier {CONF} is empty; take TopologyPlugin out of slurm.conf first")
        if kind != controller.plugin:
            raise RackwiseError(f"the earlier {CONF} needs TopologyPlugin=topology/{kind} in slurm.conf first")
    if controller.includes_nodes and NODES_FILE in files and NODES_FILE not in after.files:
        raise RackwiseError(f"Slurm would not start without {NODES_FILE}; take its Include out of slurm.conf first")
    if GRES_FILE in files and is_ours(after.files.get(GRES_FILE, "")) != controller.includes_nodes:
        step = "take the Include out of" if controller.includes_nodes else "put the Include back in"
        raise RackwiseError(f"the earlier {GRES_FILE} does not go with {NODES_FILE} as it is; {step} slurm.conf first")


def _same_topologies(old: Layouts, new: Layouts) -> dict[str, str]:
    """The old name of each new layout that has one."""
    if len(old) == len(new) == 1:
        return dict(zip(new, old, strict=True))
    return {name: name for name in new if name in old}


def _describe(controller: SlurmInfo, files: Files) -> Iterator[str]:
    after = controller.having(files)
    for name, text in files.items():
        yield f"{controller.path(name)}: {'removed' if text is None else 'restored'}"
        if name == NODES_FILE and text:
            yield "  " + describe_node_changes(read_node_files(controller.files), read_node_files(after.files))
    if files.keys() & _TOPOLOGY_FILES and (file := after.file_in_force):
        old, new = controller.readable.layouts, after.installed.layouts
        was = _same_topologies(old, new)
        yield f"Slurm {controller.version}: {controller.path(file)}"
        for name, layout in new.items():
            yield from describe_change(name, layout, old[was[name]] if name in was else None, file)
        if unknown := hosts_in(new) - after.node_names:
            yield f"  in the file, but Slurm has no node of that name: {abridge(unknown)}"
