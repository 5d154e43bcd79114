import os

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.files import plan_features, write_features


def publish(folder, files):
    changes = plan_features(str(folder), files)
    write_features(changes)
    return len(changes)


def test_the_file_is_hidden_complete_and_readable_before_it_gets_its_name(tmp_path, monkeypatch):
    seen = []
    rename = os.replace

    def watch(source, target):
        seen.append((os.listdir(tmp_path), os.stat(source).st_mode & 0o777, os.stat(source).st_size))
        rename(source, target)

    monkeypatch.setattr(os, "replace", watch)
    umask = os.umask(0o077)
    try:
        publish(tmp_path, {"labels": {"a": "1"}})
    finally:
        os.umask(umask)
    (((name,), mode, size),) = seen
    assert (name[0], mode, size) == (".", 0o644, (tmp_path / "labels").stat().st_size)
    assert os.listdir(tmp_path) == ["labels"]


def test_a_wrong_mode_is_mended(tmp_path):
    publish(tmp_path, {"labels": {"a": "1"}})
    (tmp_path / "labels").chmod(0o600)
    assert [publish(tmp_path, {"labels": {"a": "1"}}) for _run in range(2)] == [1, 0]


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    publish(tmp_path, {"labels": {"a": "1"}})

    def full(_descriptor):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RackwiseError, match="labels: No space left"):
        publish(tmp_path, {"labels": {"a": "2"}})
    assert os.listdir(tmp_path) == ["labels"]
    assert "a=1\n" in (tmp_path / "labels").read_text()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"big": {f"example.org/label-{n}": "x" * 60 for n in range(1000)}}, "65536"),
        ({"bad": {"a": "two\nlines=x"}}, "not a Kubernetes label"),
        ({"bad": {"a": 1.5}}, "text value"),
        ({"../escape": {"a": "1"}}, "not a name"),
    ],
)
def test_nothing_is_written_if_any_file_is_wrong(tmp_path, files, cause):
    with pytest.raises(RackwiseError, match=cause):
        publish(tmp_path, {"good": {"a": "1"}, **files})
    assert os.listdir(tmp_path) == []
