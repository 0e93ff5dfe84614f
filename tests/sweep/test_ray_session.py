import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.cluster.slurm import wait_for

PROGRAM = """
from real_hpc.sweep.ray_session import private_ray

with private_ray(1):
    import ray

    print("Answer:", ray.get(ray.remote(lambda: 6 * 7).remote()), flush=True)
    input()
"""


def live_children(process, name):
    found = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if child.name() == name and child.status() != psutil.STATUS_ZOMBIE:
                found.append(child)
    return found


@pytest.mark.slow
def test_a_failed_start_is_cleared_away_and_tried_again():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], **pipes) as driver:
        (raylet,) = wait_for(lambda: live_children(driver, "raylet"), "Ray's raylet")
        raylet.kill()
        assert "Trying again" in driver.stdout.readline()
        assert "Answer: 42\n" in driver.stdout
        assert len(live_children(driver, "gcs_server")) == 1
        driver.communicate("\n")
    assert driver.returncode == 0
