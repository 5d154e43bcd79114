"""Packs the program for a ConfigMap.

A plain ``kubectl apply`` copies an object into an annotation of at most 256 KiB. So the program leaves out what the
labeler does not need, and is compressed as a whole, which takes a third less room than file by file.
"""

from __future__ import annotations

import io
import zipfile

from ..labels.program import zip_program

_UNUSED = ("checks/", "health/", "probes/health/", "cli/capturing/")
_LAUNCHER = """\
import runpy, sys, tempfile, zipfile

with tempfile.TemporaryDirectory() as folder:
    runpy.run_path(zipfile.ZipFile(sys.argv[0]).extract("rackwise", folder), run_name="__main__")
"""


def packed_program() -> bytes:
    """A zip that Python can run. It unpacks the program into a temporary folder, and runs that."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), _LAUNCHER)
        archive.writestr(zipfile.ZipInfo("rackwise"), zip_program(without=_UNUSED), zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()
