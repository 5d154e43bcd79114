"""Spares the tests' many runs of Ansible the work that each would repeat: compiling source, and gathering payloads.

``conftest.py`` copies this file into a new folder as ``sitecustomize.py``. It takes effect in any Python, from 3.8 on,
that has the folder on PYTHONPATH. An entry is named by a digest of what it was made from, so none can be stale.
"""

import _imp
import contextlib
import functools
import gc
import hashlib
import importlib.machinery
import marshal
import os
import pickle
import sys
import zipimport

ENTRIES = os.path.join(os.path.dirname(__file__), "entries")
COLLECTION = "ansible_collections.rackwise.fleet"


def remembered(inputs, make):
    path = os.path.join(ENTRIES, hashlib.sha256(marshal.dumps((sys.version, *inputs), 0)).hexdigest())
    with contextlib.suppress(OSError), open(path, "rb") as entry:
        return pickle.load(entry)
    value = make()
    draft = f"{path}.{os.urandom(8).hex()}"
    with contextlib.suppress(OSError):  # some tests fill the disk, or are another user
        with open(draft, "wb") as entry:
            pickle.dump(value, entry)
        os.replace(draft, path)
    return value


def compile_once(source, filename, mode, **options):
    def make():
        return marshal.dumps(compile(source, filename, mode, **options))

    if not isinstance(source, bytes):
        return compile(source, filename, mode, **options)
    code = marshal.loads(remembered(("code", bytes(source), mode, options, sys.flags.optimize), make))
    _imp._fix_co_filename(code, os.fspath(filename))  # as for a .pyc that has moved
    return code


def collection_sources():
    """All of the collection that can enter a payload, or decide what does."""
    top = sys.modules[COLLECTION].__path__[0]
    for part in ("meta", "plugins/module_utils"):
        for folder, __, names in sorted(os.walk(os.path.join(top, part))):
            for name in sorted(names):
                with open(os.path.join(folder, name), "rb") as source:
                    yield folder[len(top) :], name, source.read()


def gather_once(module_common):
    gather = module_common.recursive_finder

    def recursive_finder(name, module_fqn, module_data, zf, *others, **options):
        def make():
            metadata = gather(name, module_fqn, module_data, zf, *others, **options)
            return metadata, {file: zf.read(file) for file in zf.namelist()}

        ours = module_fqn.startswith(f"{COLLECTION}.")
        if not (ours or module_fqn.startswith("ansible.modules.")):
            return gather(name, module_fqn, module_data, zf, *others, **options)
        # Ansible's own files don't change while the folder of entries exists.
        inputs = ("payload", module_common.__file__, module_fqn, bytes(module_data))
        metadata, files = remembered((*inputs, *(collection_sources() if ours else ())), make)
        if not zf.namelist():
            for file, source in files.items():
                zf.writestr(file, source)
        return metadata

    module_common.recursive_finder = recursive_finder


def load_collections_once(finder):
    parse = finder._meta_yml_to_dict
    finder.compile = compile_once
    finder._meta_yml_to_dict = lambda text, name: remembered(
        ("routing", finder.__file__, text), functools.partial(parse, text, name)
    )


class AfterImport:
    """Changes one of Ansible's modules as soon as it has loaded."""

    def __init__(self, name, change):
        self.name, self.change = name, change

    def find_spec(self, name, path, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == self.name else None
        if spec:
            self.load, spec.loader.exec_module = spec.loader.exec_module, self.load_and_change
        return spec

    def load_and_change(self, module):
        self.load(module)
        self.change(module)


if __name__ == "sitecustomize":
    gc.set_threshold(50_000)
    zipimport.compile = compile_once  # for payloads
    sys.modules["_frozen_importlib_external"].compile = compile_once  # for what was installed without .pyc files
    sys.meta_path[:0] = (
        AfterImport("ansible.executor.module_common", gather_once),
        AfterImport("ansible.utils.collection_loader._collection_finder", load_collections_once),
    )
