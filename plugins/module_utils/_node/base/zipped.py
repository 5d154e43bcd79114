"""Our code reaches a node as zipped source, and compiling it takes longer than running it."""

from __future__ import annotations

import os
import sys
import zipimport


class _Importer(zipimport.zipimporter):
    def get_filename(self, fullname: str) -> str:
        """Python's own compiles the module to learn this, and then compiles it again to run it."""
        path = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(path, "__init__.py") if self.is_package(fullname) else f"{path}.py"


def compile_once() -> None:
    """Halves the compiling for what is imported from now on."""
    sys.path_hooks.insert(0, _Importer)
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimport.zipimporter):
            del sys.path_importer_cache[path]
