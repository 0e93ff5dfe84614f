"""Edits to a copy of the package, through which a test paces training and breaks a shard.

They are steered by files in the folder that TEST_CONTROLS names.
"""

import errno
import os
import time
from pathlib import Path


def paced(record_step):
    """Note every step that is taken, and wait after it for as many seconds as `pace` holds."""

    def step(journal, number, *arguments, **options):
        record_step(journal, number, *arguments, **options)
        with _control("steps").open("a") as steps:
            print(number, file=steps)
        time.sleep(float(_control("pace").read_text() or 0))

    return step


def breakable(write_shard):
    def write(path, *arguments):
        if _control(f"break-{path.stem}").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write_shard(path, *arguments)

    return write


def _control(name):
    return Path(os.environ["TEST_CONTROLS"], name)
