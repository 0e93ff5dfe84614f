"""A run as jobs: an array for the missing shards, the training, and a report."""

import time
from collections.abc import Sequence
from functools import partial

from real_hpc.cluster.cancel import PATIENCE_SECONDS, POLL_SECONDS, cancel_jobs
from real_hpc.cluster.jobs import Job, read_jobs, submitting
from real_hpc.cluster.local import already_running, is_running_here
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import run_status
from real_hpc.cluster.submit import Submitter
from real_hpc.cluster.supervisor import supervise
from real_hpc.config.experiment import Config
from real_hpc.config.site import Site
from real_hpc.errors import InputError, JobError
from real_hpc.stages.preprocess import build_shard, plan_shards
from real_hpc.stages.train import is_finished, open_run
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.runs import read_outcome, write_outcome


def submit_run(config: Config, submitter: Submitter, report: bool) -> tuple[list[Job], bool]:
    """The jobs that will finish the run, and whether they were there already."""
    run, workspace = RunFolder(submitter.folder), submitter.workspace
    if submitter.dry_run:
        return _submit_chain(config, submitter, report), False
    if not is_finished(config, run):
        if plan_shards(config, workspace).missing():
            submitter.verify("preprocess")
        submitter.verify("train")
    if report:
        submitter.verify("report")
    open_run(config, workspace, run)
    with submitting(run.path):
        if training := live_training(run):
            live = {entry.job_id for entry in Queue().live(run.path)}
            jobs = [job for job in read_jobs(run.path) if job.id in live]
            if report and not any(job.stage == "report" for job in jobs):
                jobs.append(_submit_report(submitter, [training]))
            return jobs, True
        prepare_run(run)
        try:
            return _submit_chain(config, submitter, report), False
        except BaseException:
            # Half a chain would run with nothing to follow it.
            cancel_jobs(run.path, wait=False)
            raise


def submit_training(
    config: Config,
    site: Site,
    workspace: Workspace,
    run: RunFolder,
    *,
    after_ok: Sequence[Job] = (),
    dry_run: bool = False,
) -> Job | None:
    """The run's training job: the live one, a new one, or None when nothing is left to do."""
    submitter = Submitter(site, workspace, run.path, dry_run)
    if dry_run:
        return _submit_training(config, submitter, after_ok)
    open_run(config, workspace, run)
    with submitting(run.path):
        if training := live_training(run):
            return training
        prepare_run(run)
        return _submit_training(config, submitter, after_ok)


def submit_shards(config: Config, submitter: Submitter) -> list[Job]:
    """The arrays that build the missing shards: the folder's live ones, or else new ones."""
    workspace = submitter.workspace
    plan = plan_shards(config, workspace)
    if not plan.missing():
        return []
    if not submitter.dry_run:
        live = {e.job_id for e in Queue().live(submitter.folder) if e.stage == "preprocess"}
        if arrays := [job for job in read_jobs(submitter.folder) if job.id in live]:
            return arrays
    work = {
        f"shard {plan.name(index)}": partial(build_shard, config, workspace, index, plan)
        for index in plan.missing()
    }
    return submitter.array("preprocess", work)


def live_training(run: RunFolder) -> Job | None:
    """A job that is ending may be on its way back to the queue, so this waits to see."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while live := [entry for entry in Queue().live(run.path) if entry.stage == "train"]:
        entry = live[0]
        if entry.state != "COMPLETING" or time.monotonic() > deadline:
            recorded = [job for job in read_jobs(run.path) if job.id == entry.id]
            return recorded[-1] if recorded else Job(entry.id, entry.name, "train", {entry.id: []})
        time.sleep(POLL_SECONDS)
    return None


def prepare_run(run: RunFolder) -> None:
    """Clear away what an earlier launch left, for a run that has no live training job."""
    if is_running_here(run):
        raise InputError(already_running(run))
    cancel_jobs(run.path)
    if (outcome := read_outcome(run)) and outcome["state"] != "done":
        run.outcome.unlink()


def report_run(workspace: Workspace, run: RunFolder) -> None:
    """The last job. It fails if the run did, so that SLURM's mail says so."""
    from real_hpc.stages.gather import gather

    status = run_status(run, Queue())
    if run.scores.exists():
        print(f"Report: {gather([run.path], workspace)}")
    elif status.state in ("failed", "cancelled"):
        # SLURM will soon forget what it knows of the cause.
        write_outcome(run, "failed" if status.state == "failed" else "cancelled", status.cause)
    if status.stage != "report":
        raise JobError(f"{run.name} {status.state}: {status.cause}")


def _submit_chain(config: Config, submitter: Submitter, report: bool) -> list[Job]:
    run = RunFolder(submitter.folder)
    jobs = [] if is_finished(config, run) else submit_shards(config, submitter)
    if training := _submit_training(config, submitter, jobs):
        jobs.append(training)
    if report and (jobs or not (run.path / "report.json").exists()):
        jobs.append(_submit_report(submitter, jobs))
    return jobs


def _submit_training(config: Config, submitter: Submitter, after: Sequence[Job]) -> Job | None:
    run = RunFolder(submitter.folder)
    if is_finished(config, run):
        return None
    work = partial(supervise, config, submitter.workspace, run)
    return submitter.job("train", work, after_ok=after)


def _submit_report(submitter: Submitter, after: Sequence[Job]) -> Job:
    work = partial(report_run, submitter.workspace, RunFolder(submitter.folder))
    return submitter.job("report", work, after_any=after)
