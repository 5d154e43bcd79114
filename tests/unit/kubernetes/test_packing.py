"""The labeler's program leaves out what only other commands need."""

import ast
import base64
import io
import zipfile
from importlib.util import resolve_name

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.packing import packed_program


def test_kubectl_apply_has_room_to_spare():
    """It copies the ConfigMap into an annotation, and annotations hold 256 KiB."""
    assert len(base64.b64encode(packed_program())) < 0.75 * 256 * 1024


def test_all_that_the_labeler_can_import_is_packed():
    program = zipfile.ZipFile(io.BytesIO(zipfile.ZipFile(io.BytesIO(packed_program())).read("rackwise")))
    files = {name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): name for name in program.namelist()}
    modules = ["rackwise.cli.main", "rackwise.cli.label"]
    for module in modules:
        assert module in files
        package = files[module].rpartition("/")[0].replace("/", ".")
        for statement in ast.walk(ast.parse(program.read(files[module]))):
            if isinstance(statement, ast.ImportFrom) and statement.level:
                base = resolve_name("." * statement.level + (statement.module or ""), package)
                inner = {f"{base}.{each.name}" for each in statement.names} & files.keys()
                modules += {base, *inner}.difference(modules)
    assert "rackwise.probes.gather" in modules
