"""What the slurm role decides, for a controller that only holds files. tests/slurm has the real ones."""

import json
import re

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.hostlist import expand
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.node_sizes import NodeSize, read_size
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import record_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.retiring import retire_hosts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.slurm import install_topology
from support.engine import PretendRun, machine

NODES = [f"n{number:02}" for number in range(1, 49)]
BY_HAND = "BlockName=east Nodes=n[01-04]\nBlockSizes=4\n"
CONF, LINES = "topology.conf", "rackwise-nodes.conf"


class Controller:
    """``info`` is what slurm_info says beside the files."""

    def __init__(self, files=(), **info):
        self.files, self.calls = dict(files), []
        self.info = {
            "version": "26.05.1",
            "folder": "/etc/slurm",
            "plugin": "block",
            "cluster": "lab",
            "running": True,
            "nodes": NODES,
            "nodes_elsewhere": NODES,
            "includes_nodes": False,
            "gres_types": ["gpu"],
            "socket_kind": "package",
            "not_yet_read": [],
            "backups": {},
            "loaded": {},
            "busy": [],
            **info,
        }

    def execute(self, module, arguments):
        if module == "slurm_info":
            return {**self.info, "files": dict(self.files)}
        self.calls.append(arguments)
        self.info["backups"] |= {name: self.files[name] for name in arguments.get("backup", ())}
        self.files = {name: text for name, text in (self.files | dict(arguments["files"])).items() if text is not None}
        return {"changed": True, "loaded": {}}

    def hosts_in(self, file):
        return {host for hostlist in re.findall(r"Node(?:s|Name)=(\S+)", self.files[file]) for host in expand(hostlist)}


class SlurmRun(PretendRun):
    def execute(self, module, arguments):
        return self.controller.execute(module, arguments)


class Site:
    def __init__(self, folder):
        self.folder, self.controller, self.given = folder, Controller({CONF: BY_HAND}), {"slurm_adopt": True}
        self.hosts = {}

    def grow_to(self, domains):
        self.hosts = {name: {"domain": f"d{index // 4}"} for index, name in enumerate(NODES[: 4 * domains])}

    def run(self, controller=None, succeeds=True, awx=False, check_mode=False, **given):
        given = {**self.given, "slurm_hosts": ",".join(self.hosts) or "all", **given}
        run = SlurmRun(self.folder, {"ctl": {}, **self.hosts}, given=given, check_mode=check_mode)
        run.controller = controller or self.controller
        task = run.task("ctl")
        task.state.folder  # noqa: B018  (opened before the job has an id, so that no state host is needed)
        task.job.id = "7" if awx else None
        result = task._completed(install_topology(task)) if awx else task.run(install_topology)
        assert bool(result.get("failed")) != succeeds, result
        self.result = result
        return "\n".join([*run.lines, *run.warnings, result.get("msg", "")])

    def installs(self, *sizes):
        """The files after each of these numbers of domains."""
        installed = []
        for domains in sizes:
            self.grow_to(domains)
            self.run()
            installed.append(dict(self.controller.files))
        return installed

    def history(self):
        return json.loads((self.folder / "state/slurm-history/lab.json").read_text())["sets"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def with_lines(site):
    """Twelve nodes that Slurm gets from our lines."""
    site.grow_to(3)
    for name, variables in site.hosts.items():
        variables |= machine(site.folder, "all", "h100") if name == "n01" else {"root": site.hosts["n01"]["root"]}
    PretendRun(site.folder, site.hosts).on_each(record_facts)
    site.controller = Controller(nodes=[], nodes_elsewhere=[], includes_nodes=True)
    site.given["slurm_nodes"] = True
    site.run()
    size = "CPUs=32 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 Gres=gpu:nvidia_h100_80gb_hbm3:8(S:0-1)"
    site.controller.info |= {"nodes": NODES[:12], "loaded_nodes": {size: NODES[:12]}}
    return site


def test_the_last_ten_sets_are_kept_with_their_dates_and_plans(site):
    installed = site.installs(*range(1, 13))
    site.run()
    assert [each["files"] for each in site.history()] == installed[-10:]
    assert all(re.match(r"20\d\d-.*\+00:00", each["date"]) for each in site.history())
    assert "  added 4 (n[45-48]); moved 0; removed 0" in site.history()[-1]["plan"]

    for __ in range(2):
        site.run(slurm_rollback=9, slurm_allow_removal=True)
        assert site.controller.files == installed[2]
    assert "knows of 9" in site.run(slurm_rollback=10, succeeds=False)


def test_a_rollback_holds_when_repeated_and_needs_no_inventory(site):
    before, after = site.installs(11, 12)
    site.hosts = {}
    assert "removed 4 (n[45-48])" in site.run(slurm_rollback=True, check_mode=True, controller=Controller(after))
    assert len(site.history()) == 3

    assert "a run without it undoes the rollback" in site.run(slurm_rollback=True)
    assert site.controller.files == before
    site.run(slurm_rollback="yes")
    assert (site.controller.files, site.result["changed"]) == (before, False)

    site.grow_to(12)
    site.run()
    assert site.controller.files == after
    site.run(slurm_rollback=True)
    assert site.controller.files == before


def test_a_rollback_has_the_safeguards_of_an_install(site):
    __, after = site.installs(2, 4)
    assert "8 of 16 hosts would be removed" in site.run(slurm_rollback=True, succeeds=False)
    site.controller.info["busy"] = ["n[15-16]"]
    assert "n[15-16] would leave" in site.run(slurm_rollback=True, slurm_max_removed_percent=50, succeeds=False)
    site.controller.info["plugin"] = "tree"
    assert "needs TopologyPlugin=topology/block" in site.run(slurm_rollback=True, succeeds=False)
    assert "not both" in site.run(slurm_rollback=True, slurm_state="absent", succeeds=False)
    assert site.controller.files == after


def test_a_rollback_returns_an_adopted_file_and_spares_the_sites_own(site):
    site.controller.files["gres.conf"] = "AutoDetect=off\n"
    assert "knows of none" in site.run(slurm_rollback=True, succeeds=False)
    site.installs(1)
    site.controller.files["gres.conf"] = "AutoDetect=nvml\n"
    site.run(slurm_rollback=True)
    assert site.controller.files == {CONF: BY_HAND, "gres.conf": "AutoDetect=nvml\n"}


def test_files_that_the_history_has_not_seen_count_as_the_last_change(site):
    (ours,) = site.installs(2)
    site.controller.files[CONF] += "# by hand\n"
    site.run(slurm_rollback=True)
    assert site.controller.files == ours
    assert [each["origin"] for each in site.history()] == ["found", "installed", "found", "rollback"]


def test_a_backup_controller_goes_back_to_the_same_files(site):
    backup, installed = Controller({CONF: BY_HAND}), []
    for domains in (10, 11, 12):
        installed += site.installs(domains)
        site.run(backup)
    for controller in (site.controller, backup, site.controller):
        site.run(controller, slurm_rollback=2, slurm_allow_removal=True)
        assert controller.files == installed[0]
    assert "knows of none" in site.run(Controller(installed[2], cluster="other"), slurm_rollback=True, succeeds=False)


def test_a_rollback_holds_on_a_controller_that_had_fallen_behind(site):
    first, good, __ = site.installs(10, 11, 12)
    backup = Controller(first)
    for controller in (backup, site.controller, backup):
        site.run(controller, slurm_rollback=True)
        assert controller.files == good


@pytest.mark.parametrize("files", [{}, {CONF: "BlockName=quick Nodes=n[01-44]\n"}])
def test_a_rollback_undoes_the_loss_of_our_file(site, files):
    __, last = site.installs(11, 12)
    site.controller.files = dict(files)
    for __ in range(2):
        site.run(slurm_rollback=True)
        assert site.controller.files == last


@pytest.mark.parametrize("given", [{"slurm_rollback": True}, {"slurm_state": "absent"}])
def test_a_file_that_an_edit_has_broken_can_be_replaced(site, given):
    (ours,) = site.installs(2)
    site.controller.files[CONF] += "BlockName=typo Nodes=n[09-\n"
    assert "run once with rackwise_slurm_allow_removal" in site.run(succeeds=False, **given)
    site.run(slurm_allow_removal=True, **given)
    assert site.controller.files == (ours if "slurm_rollback" in given else {CONF: BY_HAND})


def test_the_earlier_files_of_a_failed_change_are_not_loaded_if_slurm_would_die_of_them(with_lines):
    with_lines.controller.info["version"] = "22.05.8"
    with_lines.controller.info["plugin"] = "tree"
    del with_lines.controller.files[CONF]
    with_lines.run()
    before, (running,) = dict(with_lines.controller.files), with_lines.controller.info["loaded_nodes"].values()
    running.remove("n12")  # installed, and yet to be loaded by a restart
    del with_lines.hosts["n12"]
    with_lines.controller.calls = []
    assert "restart slurmctld" in with_lines.run(slurm_reconfigure=True, succeeds=False)
    assert [call.get("reconfigure", False) for call in with_lines.controller.calls] == [True, False]
    assert with_lines.controller.files == before


def test_a_damaged_history_is_set_aside_and_stops_no_install(site):
    site.installs(1)
    (site.folder / "state/slurm-history/lab.json").write_text('{"format": 1, "sets": [3]}')
    site.grow_to(2)
    assert "a copy is kept as lab.json.damaged" in site.run()
    assert len(site.history()) == 2


def test_absent_shows_its_plan_and_minds_the_removal_limit(site):
    (ours,) = site.installs(2)
    text = site.run(slurm_state="absent", succeeds=False)
    assert "removed 4 (n[05-08])" in text
    assert "4 of 8 hosts would be removed" in text
    assert site.controller.files == ours
    site.run(slurm_state="absent", slurm_allow_removal=True)
    assert site.controller.files == {CONF: BY_HAND}


def test_an_empty_file_returns_only_once_no_plugin_would_die_of_it(site):
    site.controller.files[CONF] = "# to do\n"
    site.installs(1)
    assert "is empty; take TopologyPlugin out" in site.run(slurm_state="absent", succeeds=False)
    site.controller.info["plugin"] = None
    site.run(slurm_state="absent")
    assert site.controller.files == {CONF: "# to do\n"}


@pytest.mark.parametrize("kind", ["block", "tree"])
@pytest.mark.parametrize("gone", [["n02"], NODES[4:8]])
def test_hosts_with_jobs_keep_their_lines_and_places(with_lines, kind, gone):
    site = with_lines
    for index, variables in enumerate(site.hosts.values()):
        variables["fabric"] = [f"leaf{index // 4}", "spine"]
    site.controller.info["plugin"] = kind
    del site.controller.files[CONF]
    site.run()
    before, site.controller.info["busy"] = dict(site.controller.files), gone
    site.hosts = {name: each for name, each in site.hosts.items() if name not in gone}
    for allowed in (False, True):
        assert "while they have jobs; drain them" in site.run(slurm_allow_removal=allowed)
        assert site.controller.files == before

    site.controller.info["busy"] = []
    site.run(slurm_allow_removal=True)
    assert site.controller.hosts_in(LINES) == site.controller.hosts_in(CONF) == set(site.hosts)


def test_busy_hosts_do_not_let_a_partial_inventory_under_the_limit(with_lines):
    with_lines.controller.info["busy"] = ["n[06-12]"]
    with_lines.hosts = {name: with_lines.hosts[name] for name in NODES[:4]}
    assert "8 of 12 hosts would be removed" in with_lines.run(succeeds=False)


def test_under_awx_a_missing_host_stays_until_it_is_retired(with_lines):
    before = dict(with_lines.controller.files)
    del with_lines.hosts["n03"], with_lines.hosts["n09"]
    for __ in range(2):
        assert "kept until rackwise.fleet.retire is run: n[03,09]" in with_lines.run(awx=True)
        assert with_lines.controller.files == before

    hosts = {"ctl": {}, **with_lines.hosts}
    given = {"target": "n03", "groups": {"all": list(hosts)}}
    assert "failed" not in PretendRun(with_lines.folder, hosts, given=given).task("ctl").run(retire_hosts)
    assert "is run: n09" in with_lines.run(awx=True)
    for file in (CONF, LINES):
        assert with_lines.controller.hosts_in(file) == set(NODES[:12]) - {"n03"}


def test_a_controller_that_is_down_may_have_jobs_anywhere(with_lines):
    with_lines.controller.info |= {"running": False, "busy": None, "loaded_nodes": {}, "nodes": []}
    del with_lines.hosts["n03"]
    assert "Slurm does not answer" in with_lines.run()
    assert "n03" in with_lines.controller.hosts_in(LINES) & with_lines.controller.hosts_in(CONF)
    with_lines.run(slurm_allow_removal=True)
    assert "n03" not in with_lines.controller.hosts_in(LINES)


@pytest.mark.parametrize(
    ("options", "is_held"),
    [
        ({"CoresPerSocket": 4, "CPUs": 16}, True),
        ({"Gres": "gpu:4"}, True),
        ({"Gres": "gpu:8"}, True),
        ({"Gres": "gpu:h100:8"}, True),  # slurmctld: "Killing job 2: gres/gpu type ... not found on node"
        ({"Weight": 5}, False),
    ],
)
def test_a_busy_node_keeps_its_cores_and_gres(with_lines, options, is_held):
    before, with_lines.controller.info["busy"] = dict(with_lines.controller.files), ["n03"]
    with_lines.hosts["n03"]["slurm_node_options"] = options
    with_lines.run()
    assert (with_lines.controller.files == before) == is_held


def test_no_reconfigure_once_a_job_has_started_on_a_removed_node(with_lines):
    del with_lines.hosts["n03"]
    with_lines.run()
    with_lines.controller.info["busy"], with_lines.controller.calls = ["n03"], []
    assert "would end the jobs on n03" in with_lines.run(slurm_reconfigure=True)
    assert (with_lines.controller.calls, with_lines.result["pending"]) == ([], True)


def test_a_node_that_a_partition_names_is_not_removed(with_lines):
    with_lines.controller.info["nodes_in_use"] = ["ALL", "n[01-04]"]
    del with_lines.hosts["n03"]
    assert "would not start without n03" in with_lines.run(slurm_check="never", succeeds=False)


def test_a_rollback_never_takes_a_busy_nodes_line(with_lines):
    last = with_lines.hosts.pop("n12")
    with_lines.run()
    with_lines.hosts["n12"] = last
    with_lines.run()
    with_lines.controller.info["busy"] = ["n12"]
    assert "would end the jobs on n12" in with_lines.run(slurm_rollback=True, slurm_allow_removal=True, succeeds=False)


# slurm.conf(5): Sockets is inferred from CPUs, and CPUs is the product of the rest. A count takes K for 1024.
@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("CPUs=20", NodeSize(20, 20, {})),
        ("cpus=16 ThreadsPerCore=2 CoresPerSocket=4", NodeSize(16, 8, {})),
        ("Boards=2 SocketsPerBoard=2 CoresPerSocket=3 Gres=gpu", NodeSize(12, 12, {"gpu": 1})),
        ("Gres=gpu:a:2(S:0,1),gpu:b:3,mps:2K,npu:0", NodeSize(1, 1, {"gpu": 5, "gpu:a": 2, "gpu:b": 3, "mps": 2048})),
        ("Gres=gpu:a,shard:a:8,lane:no_consume:2", NodeSize(1, 1, {"gpu": 1, "gpu:a": 1, "shard": 8, "lane": 2})),
    ],
)
def test_what_slurm_counts_on_a_node(line, size):
    assert read_size(dict(field.split("=") for field in line.split())) == size
