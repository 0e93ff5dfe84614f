"""Preprocessing as jobs of its own, which belong to the shards' folder rather than to a run."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from real_hpc.cluster.cancel import cancel_jobs
from real_hpc.cluster.chain import submit_shards
from real_hpc.cluster.failures import failures
from real_hpc.cluster.jobs import Job, latest_job, submitting
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status, after_failures, latest_chain, live_ids, while_live
from real_hpc.cluster.submit import Submitter
from real_hpc.config.experiment import Config
from real_hpc.errors import RealHpcError
from real_hpc.shards.plan import ShardPlan
from real_hpc.stages.preprocess import finish_shards
from real_hpc.workspace.paths import Workspace


def submit_preprocessing(config: Config, submitter: Submitter) -> list[Job]:
    """The arrays for the missing shards, and a last job that lists them in the manifest."""
    submitter.verify("preprocess", "report")
    with submitting(submitter.folder):
        arrays = submit_shards(config, submitter)
        if not arrays:
            return []
        last = latest_job(submitter.folder, "report")
        if not last or arrays[-1].id not in last.after:
            work = partial(finish_shards, config, submitter.workspace)
            last = submitter.job("report", work, after_any=arrays)
        return [*arrays, last]


def statuses(workspace: Workspace, queue: Queue) -> list[Status]:
    return [
        shards_status(path.parent, queue) for path in sorted(workspace.shards.glob("*/jobs.json"))
    ]


def shards_status(folder: Path, queue: Queue) -> Status:
    status = Status("shards", folder.name, folder, "unknown", "preprocess")
    try:
        plan = ShardPlan.read(folder)
        if not plan:
            return replace(status, cause="its plan is gone")
        missing = len(plan.missing())
        status = replace(status, progress=f"{plan.count - missing} of {plan.count} shards")
        if live := queue.live(folder):
            return while_live(replace(status, jobs=live_ids(live)), live)
        if not missing:
            return replace(status, state="done", stage="")
        found = failures(folder, latest_chain(folder, "report"), queue)
        return after_failures(status, found) if found else replace(status, state="stopped")
    except RealHpcError as error:
        return replace(status, cause=str(error))


def cancel(status: Status, workspace: Workspace) -> None:
    cancel_jobs(status.folder)
