"""The real two-node SLURM of cluster.sh, for any test module that imports the fixture."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from real_hpc.cluster.queue import ENDED
from tests.support import COMMAND, require

SCRIPT = Path(__file__).with_name("cluster.sh")
DEADLINE_SECONDS = 900


def wait_for(condition, what, seconds=DEADLINE_SECONDS):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.5)
    return value


class Cluster:
    """Outside its namespaces a SLURM client would search DNS, so all start through here."""

    def __init__(self, folder, accounting):
        self.folder = folder
        self.settings = {"CLUSTER_DIR": str(folder), "ACCT": str(int(accounting))}

    def popen(self, *command, env=None, **options):
        environment = os.environ | self.settings | (env or {})
        return subprocess.Popen([SCRIPT, "run", *map(str, command)], env=environment, **options)

    def run(self, *command, code=0, env=None, **options):
        result = self._script("run", *command, env=env, **options)
        assert code is None or result.returncode == code, result.stdout + result.stderr
        return result

    def real_hpc(self, *arguments, **options):
        result = self.run(*COMMAND, *arguments, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def python(self, source, **options):
        return self.run(sys.executable, "-c", source, **options)

    def jobs(self):
        """Also those that ended within the last five minutes."""
        fields = "JobArrayID:|,State:|,RestartCnt:|,Name:|"
        listing = self.run("squeue", "-h", "--array", "--states=all", "-O", fields).stdout
        rows = (line.split("|")[:4] for line in listing.splitlines())
        return [
            {"id": job_id, "state": state, "restarts": int(restarts), "name": name}
            for job_id, state, restarts, name in rows
        ]

    def job(self, job_id):
        return next(job for job in self.jobs() if job["id"] == job_id)

    def drain(self):
        wait_for(lambda: all(job["state"] in ENDED for job in self.jobs()), "an empty queue")

    def _script(self, *arguments, env=None, **options):
        return subprocess.run(
            [SCRIPT, *map(str, arguments)],
            env=os.environ | self.settings | (env or {}),
            capture_output=True,
            text=True,
            timeout=DEADLINE_SECONDS,
            **options,
        )


def running_cluster(accounting):
    path = os.environ["PATH"] + ":/usr/sbin"
    daemons = ["slurmctld", "slurmd", "munged", *(["slurmdbd", "mariadbd"] if accounting else [])]
    require(
        os.geteuid() == 0 and all(shutil.which(daemon, path=path) for daemon in daemons),
        "needs root, and the Debian packages that tests/cluster/cluster.sh names",
    )
    # Short, because sockets live in it.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        started = Cluster(Path(folder) / "cluster", accounting)
        try:
            up = started._script("up")
            assert up.returncode == 0, up.stdout + up.stderr
            yield started
        finally:
            started._script("down")


@pytest.fixture(scope="module")
def cluster():
    """A site without accounting, so `sacct` fails."""
    yield from running_cluster(accounting=False)


@pytest.fixture(scope="module")
def cluster_with_accounting():
    yield from running_cluster(accounting=True)
