"""NPD's release archives and units, and the variables that choose them."""

import hashlib
import io
import tarfile

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd import npd_flags
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_existing import drop_in_text
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_release import read_program
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.settings import NpdSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.health.role import (
    check_health_role,
    npd_settings,
    output_sections,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables

NPD = "/opt/bin/node-problem-detector"
INSTALL = {"npd_mode": "install", "npd_archive": "npd.tar.gz", "npd_checksum": "sha256:" + "0" * 64}


def archive(folder, name="bin/node-problem-detector", kind=tarfile.REGTYPE, keep=None):
    path = folder / "npd.tar.gz"
    with tarfile.open(path, "w:gz") as members:
        for each, content, member_kind in (("../outside", b"other", tarfile.REGTYPE), (name, b"program", kind)):
            member = tarfile.TarInfo(each)
            member.size, member.type, member.linkname = len(content), member_kind, "../outside"
            members.addfile(member, io.BytesIO(content))
    path.write_bytes(path.read_bytes()[:keep])
    return str(path), f"sha512:{hashlib.sha512(path.read_bytes()).hexdigest()}"


def command(*texts):
    *__, reset, line = drop_in_text("npd.service", texts, ["/a.json", "/b.json"]).splitlines()
    assert reset == "ExecStart="
    return line.removeprefix("ExecStart=").split()


@pytest.mark.parametrize("name", ["bin/node-problem-detector", "./bin/node-problem-detector"])
def test_only_the_program_comes_out_of_an_archive(tmp_path, name):
    (tmp_path / "inner").mkdir()
    assert read_program(*archive(tmp_path / "inner", name)) == b"program"
    assert {path.name for path in tmp_path.rglob("*")} == {"inner", "npd.tar.gz"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "bin/log-counter"}, "has no file bin/node-problem-detector"),
        ({"kind": tarfile.SYMTYPE}, "has no file bin/node-problem-detector"),
        ({"keep": 60}, "not a readable tar archive"),
    ],
)
def test_a_bad_archive_is_refused(tmp_path, options, message):
    with pytest.raises(RackwiseError, match=message):
        read_program(*archive(tmp_path, **options))


def test_a_wrong_checksum_is_refused(tmp_path):
    with pytest.raises(RackwiseError, match="rackwise_health_npd_checksum is sha256:000"):
        read_program(archive(tmp_path)[0], INSTALL["npd_checksum"])


def test_an_existing_command_keeps_its_words():
    unit = f"[Service]\nExecStartPre=/bin/true\nExecStart=-{NPD} $FLAGS \\\n# a comment\n  --hostname-override=%H\n"
    assert command(unit) == [
        f"-{NPD}",
        "$FLAGS",
        "--hostname-override=%H",
        "--config.custom-plugin-monitor=/a.json,/b.json",
    ]
    assert command(unit, f"[Service]\nExecStart=\nExecStart = {NPD} --v=3")[:-1] == [NPD, "--v=3"]


def test_the_deprecated_flag_is_not_mixed_with_its_successor(tmp_path):
    (tmp_path / "flags").write_text("FLAGS=--custom-plugin-monitors=/theirs.json\n")
    unit = f"[Service]\nEnvironmentFile=-{tmp_path}/flags\nExecStart={NPD} $FLAGS\n"
    assert command(unit)[-1] == "--custom-plugin-monitors=/a.json,/b.json"


@pytest.mark.parametrize("start", [f"/bin/sh -c 'exec {NPD}'", "/usr/bin/docker run node-problem-detector", ""])
def test_a_command_that_would_lose_our_flag_is_refused(start):
    with pytest.raises(RackwiseError, match="may not hand a flag to NPD"):
        command(f"[Service]\nExecStart={start}\n")


def test_a_script_must_hand_on_its_arguments(tmp_path):
    script = tmp_path / "start-npd"
    script.write_text(f'#!/bin/bash\nexec {NPD} "$@"\n')
    assert command(f"ExecStart={script}")[0] == str(script)
    script.write_text(f"#!/bin/bash\nexec {NPD}\n")
    with pytest.raises(RackwiseError, match="may not hand a flag to NPD"):
        command(f"ExecStart={script}")


def test_our_own_npd_reports_to_kubernetes_only_when_told():
    assert "--enable-k8s-exporter=false" in npd_flags(NpdSettings(), [], "n1")
    flags = npd_flags(NpdSettings(api_server="https://api.example:6443", kubeconfig="/etc/npd&co.conf"), [], "n1")
    assert flags[-2:] == [
        "--apiserver-override=https://api.example:6443?inClusterConfig=false&auth=/etc/npd%26co.conf",
        "--hostname-override=n1",
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"textfile": "/var/metrics/"}, "health_textfile: expected an absolute path"),
        ({"textfile": "/var/metrics/health.txt"}, "ends in .prom"),
        ({"slurm_max_drained_percent": 101}, "health_slurm_max_drained_percent"),
        ({"npd_unit": "../npd"}, "health_npd_unit"),
        ({"clean_conditions": True}, "needs rackwise_kubernetes_kubeconfig"),
        ({**INSTALL, "npd_checksum": None}, "needs rackwise_health_npd_archive and"),
        ({**INSTALL, "npd_checksum": "md5:" + "0" * 32}, "health_npd_checksum"),
        ({**INSTALL, "npd_archive": "ftp://example/npd"}, "http or https"),
        ({**INSTALL, "npd_kubeconfig": "/etc/npd.conf"}, "go together"),
        ({**INSTALL, "npd_prometheus_port": 0}, "without an exporter"),
    ],
)
def test_bad_variables_are_named(given, message):
    variables = Variables({f"rackwise_health_{name}": value for name, value in given.items()}.get)
    with pytest.raises(RackwiseError, match=message):
        [read(variables) for read in (output_sections, npd_settings, check_health_role)]
