"""NVIDIA's tools in a driver container's root, laid out as GPU Operator's validator expects."""

import os
import shutil
import subprocess

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from support.node import install_tool

TOP = "run/nvidia/driver"
LIBRARIES = "usr/lib/x86_64-linux-gnu"


@pytest.fixture
def root(tmp_path):
    if shutil.which("nvidia-smi"):
        pytest.skip("this machine's own nvidia-smi comes first")
    before = os.umask(0o022)
    top = tmp_path / "root" / TOP
    for folder in ("usr/bin", LIBRARIES, "etc/nvidia-imex"):
        (top / folder).mkdir(parents=True)
    for tool in ("nvidia-smi", "nvidia-imex-ctl", "mlxlink"):
        install_tool(top / "usr/bin", tool, f'touch {tmp_path}/ran; echo "$LD_PRELOAD" "$@"')
    for name in ("libnvidia-ml", "libcuda"):
        (top / LIBRARIES / f"{name}.so.580.65").touch()
    (top / LIBRARIES / "libnvidia-ml.so.1").symlink_to("libnvidia-ml.so.580.65")
    (top / LIBRARIES / "libcuda.so.1").symlink_to(f"/{LIBRARIES}/libcuda.so.580.65")  # within the container
    (top / "etc/nvidia-imex/config.cfg").touch()
    os.umask(before)
    return tmp_path / "root"


def test_the_tool_runs_with_the_drivers_libraries(root):
    folder = root / TOP / LIBRARIES
    said = Host(str(root)).run("nvidia-smi", "-L").stdout
    assert said == f"{folder}/libnvidia-ml.so.580.65:{folder}/libcuda.so.580.65 -L\n"


def test_a_program_can_open_the_library_by_its_usual_name(root, tmp_path):
    if not shutil.which("cc"):
        return
    sources = {
        f"{LIBRARIES}/libnvidia-ml.so.580.65": ("int x;", "-shared", "-Wl,-soname,libnvidia-ml.so.1"),
        "usr/bin/nvidia-smi": ('#include <dlfcn.h>\nint main() { return !dlopen("libnvidia-ml.so.1", 2); }', "-ldl"),
    }
    for path, (source, *flags) in sources.items():
        subprocess.run(["cc", "-xc", "-", "-o", root / TOP / path, *flags], input=source, text=True, check=True)
        (root / TOP / path).chmod(0o755)
    (root / TOP / LIBRARIES / "libc.so.6").write_text("another distribution's")
    assert Host(str(root)).run("nvidia-smi").status == "ok"


def test_imex_is_asked_with_the_containers_config(root):
    said = Host(str(root)).run("nvidia-imex-ctl", "-q").stdout
    assert said.endswith(f"-c {root / TOP}/etc/nvidia-imex/config.cfg -q\n")


def test_only_nvidias_tools_are_taken_from_there(root):
    assert Host(str(root)).run("mlxlink").status == "absent"


def test_the_hosts_own_tool_comes_first(root, tmp_path, monkeypatch):
    install_tool(tmp_path, "nvidia-smi", "echo own")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Host(str(root)).run("nvidia-smi").stdout == "own\n"


@pytest.mark.parametrize(
    "path",
    ["..", ".", "run", TOP, f"{TOP}/usr/bin", f"{TOP}/usr/bin/nvidia-smi", f"{TOP}/{LIBRARIES}/libcuda.so.580.65"],
)
@pytest.mark.parametrize("exposure", ["group", "world", "owner"])
def test_nothing_is_run_that_another_user_could_change(root, tmp_path, path, exposure):
    if exposure != "owner":
        (root / path).chmod({"group": 0o775, "world": 0o757}[exposure])
    elif os.geteuid() == 0:
        os.chown(root / path, 65534, -1)
    else:
        pytest.skip("needs root")
    assert "others can change" in Host(str(root)).run("nvidia-smi").problem()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("target", ["/bin/true", "../" * 30 + "bin/true", "nvidia-smi"])
def test_no_link_leads_out_of_the_container(root, target):
    (root / TOP / "usr/bin/nvidia-smi").unlink()
    (root / TOP / "usr/bin/nvidia-smi").symlink_to(target)
    assert Host(str(root)).run("nvidia-smi").status == "absent"


def test_a_path_that_the_loader_would_split_is_refused(root):
    assert "not run" in Host(str(root.rename(root.with_name("two words")))).run("nvidia-smi").problem()


def test_a_capture_runs_nothing_from_there(root, tmp_path):
    (root / "commands").mkdir()
    assert Host(str(root)).run("nvidia-smi").status == "unknown"
    assert not (tmp_path / "ran").exists()
