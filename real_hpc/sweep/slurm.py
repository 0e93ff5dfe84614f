"""Trials as SLURM jobs."""

import time
from collections.abc import Sequence
from functools import partial

from real_hpc.cluster.cancel import cancel_run
from real_hpc.cluster.chain import submit_shards, submit_training
from real_hpc.cluster.failures import failures, summarise
from real_hpc.cluster.frozen import freeze_code
from real_hpc.cluster.jobs import Job
from real_hpc.cluster.local import is_running_here
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.submit import FOLLOWING_JOBS, Submitter
from real_hpc.config.site import Site
from real_hpc.errors import JobError
from real_hpc.stages.preprocess import finish_shards
from real_hpc.sweep import worker
from real_hpc.sweep.folder import SweepFolder
from real_hpc.sweep.plan import Plan, Trial, distinct_inputs
from real_hpc.sweep.processes import terminate
from real_hpc.sweep.supervisor import PATIENCE_SECONDS, say


class SlurmRunner:
    # One squeue for all trials, which is all the load that the driver puts on the controller.
    poll_seconds = 10.0

    def __init__(self, plan: Plan, site: Site, max_live: int) -> None:
        self.slots = live_jobs(site, max_live)
        self._plan = plan
        self._site = site
        self._submitter = Submitter(site, plan.workspace, plan.folder)
        freeze_code(plan.workspace)

    def prepare(self, trials: Sequence[Trial]) -> None:
        # An earlier driver may have left an array behind.
        self._wait_for("preprocess", [])
        for config in distinct_inputs(trial.config for trial in trials):
            self._wait_for("preprocess", submit_shards(config, self._submitter))
            finish_shards(config, self._plan.workspace)

    def start(self, trial: Trial) -> str:
        job = submit_training(trial.config, self._site, self._plan.workspace, trial.run)
        return f"job {job.id}" if job else "a finished run"

    def live(self, trials: Sequence[Trial]) -> set[str]:
        queue = Queue()
        return {t.name for t in trials if queue.live(t.run.path) or is_running_here(t.run)}

    def stop(self, trial: Trial) -> None:
        terminate(trial.run)
        cancel_run(trial.run, wait=False)

    def leave(self) -> str:
        return "Its jobs go on. The same command reattaches, and `real-hpc cancel` ends them."

    def gather(self) -> None:
        self._wait_for("report", [])
        work = partial(worker.report, self._plan.folder, self._plan.workspace)
        self._wait_for("report", [self._submitter.job("report", work)])

    def _wait_for(self, stage: str, jobs: list[Job]) -> None:
        for job in jobs:
            say(str(job))
        folder, pause, answered_at = self._plan.folder, 1.0, time.monotonic()
        while True:
            queue = Queue()
            try:
                if all(entry.stage != stage for entry in queue.live(folder)):
                    break
                answered_at = time.monotonic()
            except JobError:
                if time.monotonic() - answered_at > PATIENCE_SECONDS:
                    raise
            time.sleep(pause := min(pause * 1.5, self.poll_seconds))
        SweepFolder(folder).stop_if_cancelled()
        if found := failures(folder, jobs, queue):
            raise JobError(f"The {stage} job failed: {summarise(found)}. See {folder / 'logs'}.")


def live_jobs(site: Site, max_live: int) -> int:
    if site.max_queued_jobs is None:
        return max_live
    # Room for the driver's own job, and for the next night's.
    return min(max_live, site.max_queued_jobs - FOLLOWING_JOBS)
