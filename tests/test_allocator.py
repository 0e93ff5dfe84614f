import platform
import subprocess
import sys

import pytest

PROGRAM = """
import resource
from real_hpc.allocator import keep_freed_memory

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    [b"x" * 2**20 for _ in range(100)]
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

keep_freed_memory()
print(faults(), faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is tuned")
def test_freed_memory_is_used_again_without_page_faults():
    first, second = map(int, subprocess.check_output([sys.executable, "-c", PROGRAM]).split())
    assert second < first / 10
