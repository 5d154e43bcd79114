"""Which of Slurm's files are backed up."""

from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.install import back_up_replaced, plan_files
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.write import HEADER


def test_only_the_sites_own_file_is_backed_up(tmp_path):
    (tmp_path / "gres.conf").write_text("the site's\n")
    (tmp_path / "topology.conf").write_text(f"{HEADER}\nanother job's\n")
    files = dict.fromkeys(("gres.conf", "topology.conf", "topology.yaml"), f"{HEADER}\n")
    made = back_up_replaced(str(tmp_path), list(files), plan_files(str(tmp_path), files))
    assert made == [str(tmp_path / "gres.conf.before-rackwise")]
