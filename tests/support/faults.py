"""Runs a writer in a forked child, which can be killed between any two of its writes or given a small disk."""

import contextlib
import ctypes
import os
import pickle
import random
import re
import resource
import signal
import sys
import traceback

PAGE = resource.getpagesize()
_WRITES = {"open", "write", "close", "mkdir", "rmdir", "replace", "rename", "unlink", "symlink", "utime", "flock"}
_WRITES |= {"chmod", "fchmod", "chown", "fchown", "fsync", "truncate"}
_TIME = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_CLONE_NEWNS, _MS_PRIVATE_TREE = 0x20000, 0x44000


class Child:
    def __init__(self, work, *arguments):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.write(writing, pickle.dumps(_outcome(work, arguments)))
            finally:
                os._exit(0)
        os.close(writing)
        self._answer = reading

    def result(self):
        """What the work gave or raised. None if it was killed."""
        with open(self._answer, "rb") as file:
            answer = file.read()
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        assert code == (0 if answer else -signal.SIGKILL)
        value, error = pickle.loads(answer) if answer else (None, None)
        if error:
            raise error
        return value


def _outcome(work, arguments):
    try:
        return work(*arguments), None
    except Exception as error:
        error.__notes__ = [traceback.format_exc()]
        return None, error


def in_child(work, *arguments):
    return Child(work, *arguments).result()


def together(*works):
    return [child.result() for child in [Child(work) for work in works]]


def killed_at(moment, work, *arguments):
    """SIGKILL comes just before that call to the file system. Gives the number of calls if it never came."""

    def watched():
        calls = 0

        def watch(_frame, event, function):
            nonlocal calls
            # Reading is done with the built-in open, and changes nothing.
            if event == "c_call" and function.__name__ in _WRITES and function is not open:
                if calls == moment:
                    os.kill(os.getpid(), signal.SIGKILL)
                calls += 1

        sys.setprofile(watch)
        work(*arguments)
        sys.setprofile(None)
        return calls

    return in_child(watched)


def moments(calls, most):
    """Seeded. The end is always among them, since there a set of files is closest to looking complete."""
    last = range(max(calls - most // 3, 0), calls)
    return sorted({*last, *random.Random(calls).sample(range(calls), min(calls, most - len(last)))})


def snapshot(folder):
    """Each file's mode and its content without times, and each folder's mode."""
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            _TIME.sub(b"TIME", path.read_bytes()) if path.is_file() else None,
        )
        for path in folder.rglob("*")
    }


def mount_small_disk(folder):
    """In a mount namespace of this process's own, so call it in a child. Does nothing where that is not allowed."""
    libc = ctypes.CDLL(None)
    if libc.unshare(_CLONE_NEWNS) == 0 and libc.mount(None, b"/", None, _MS_PRIVATE_TREE, None) == 0:
        libc.mount(b"none", bytes(folder), b"tmpfs", 0, b"size=2m,mode=700")


@contextlib.contextmanager
def nearly_full(disk, pages):
    """Gives the error that a writer will meet. Without a small disk, a limit on the size of files stands in."""
    if os.path.ismount(disk):
        free = os.statvfs(disk)
        (disk / "filler").write_bytes(bytes(free.f_bavail * free.f_frsize - pages * PAGE))
        yield "No space left on device"
        (disk / "filler").unlink()
    else:
        earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (pages * PAGE, earlier[1]))
        yield "File too large"
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)
