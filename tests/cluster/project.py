"""A user's checkout, workspace and site profile on the test cluster, all awkwardly named."""

import json
import re
import shutil
import sys
from pathlib import Path

import yaml

from real_hpc.cluster.jobs import latest_job
from real_hpc.cluster.queue import ENDED
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.runs import read_metrics
from tests.cluster.slurm import wait_for
from tests.support import CHECKOUT

HOOKS = {
    "training/journal.py": "Journal.step = hooks.paced(Journal.step)",
    "shards/shard.py": "write_shard = hooks.breakable(write_shard)",
}
# One shard for each split, and a checkpoint after every few paced steps.
OVERRIDES = ["data.shard_size=44", "train.epochs=5", "train.checkpoint_seconds=3"]
PACE_SECONDS = 2


def copy_checkout(target):
    for folder in ("real_hpc", "slurm", "sweeps", "preprocess_jobs"):
        # With their times, so that the compiled modules stay valid.
        shutil.copytree(CHECKOUT / folder, target / folder)
    (target / ".venv").symlink_to(sys.prefix)
    shutil.copy(Path(__file__).with_name("hooks.py"), target / "real_hpc")
    for module, line in HOOKS.items():
        with (target / "real_hpc" / module).open("a") as source:
            source.write(f"from real_hpc import hooks\n{line}\n")
    return target


class Project:
    def __init__(self, cluster, folder, config, checkout=None):
        self.cluster, self.folder, self.config = cluster, folder, config
        self.checkout = checkout or copy_checkout(folder / "my checkout")
        self.workspace = Workspace(folder / 'Ann\'s "work" $HOME #1')
        self.env = {
            "REAL_HPC_WORKSPACE": str(self.workspace.root),
            "TEST_CONTROLS": str(folder),
            # Sums come out the same to the bit only with the same number of threads.
            "OMP_NUM_THREADS": "1",
        }
        self.pace(0)
        self.site(nodes=2)

    def site(self, **profile):
        (self.folder / "site.yaml").write_text(yaml.safe_dump({"partition": "main"} | profile))

    def pace(self, seconds=PACE_SECONDS):
        (self.folder / "pace").write_text(str(seconds))

    def real_hpc(self, *arguments, **options):
        return self.cluster.real_hpc(*arguments, env=self.env, cwd=self.checkout, **options)

    def launch(self, command, name, *more, **options):
        arguments = [self.config, *OVERRIDES, *more, "--site", self.folder / "site.yaml"]
        arguments += ["--name", name] if name else []
        return self.real_hpc(command, *arguments, **options)

    def sbatch(self, options, *arguments):
        command = ["sbatch", "--parsable", *options, "slurm/train.sh", *arguments]
        return self.cluster.run(*command, env=self.env, cwd=self.checkout).stdout.strip()

    def status(self, name):
        (status,) = json.loads(self.real_hpc("status", name, "--json").stdout)["statuses"]
        return status

    def training_job(self, name):
        return latest_job(self.workspace.run(name).path, "train").id

    def steps_taken(self):
        """With those that were lost and taken again."""
        path = self.folder / "steps"
        return [int(step) for step in path.read_text().split()] if path.exists() else []

    def await_training(self, job_id, restarts=0, steps=1):
        """Until that start of the job has taken some steps."""

        def is_running():
            job = self.cluster.job(job_id)
            assert job["state"] not in ENDED, self.logs()
            return job["state"] == "RUNNING" and job["restarts"] == restarts

        wait_for(is_running, f"start {restarts + 1} of job {job_id}")
        wanted = len(self.steps_taken()) + steps
        wait_for(lambda: is_running() and len(self.steps_taken()) >= wanted, "a step")

    def rank_pid(self, job_id, rank):
        """As the cluster numbers its processes. None while that rank is not running."""
        script = (
            f"grep -lzx SLURM_JOB_ID={job_id} /proc/[0-9]*/environ"
            f" | xargs -r grep -lzx SLURM_PROCID={rank} | xargs -r grep -lz ^SLURM_STEP_ID="
        )
        found = self.cluster.run("sh", "-c", script, code=None).stdout
        return min(map(int, re.findall(r"\d+", found)), default=None)

    def logs(self):
        logs = sorted(self.workspace.runs.glob("*/logs/*.log"))
        return "\n".join(f"== {log.name}\n{log.read_text()}" for log in logs)


def assert_same_result(run, reference):
    assert read_metrics(run) == read_metrics(reference)
    assert run.scores.read_bytes() == reference.scores.read_bytes()
    weights = sorted(reference.model.rglob("*.safetensors"))
    assert weights
    for path in weights:
        assert (run.model / path.relative_to(reference.model)).read_bytes() == path.read_bytes()
