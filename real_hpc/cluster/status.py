"""Where a run stands, from its folder and one look at the queue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from real_hpc.cluster.failures import Failure, failures, summarise
from real_hpc.cluster.jobs import Job, ending_file, latest_job, log_file, read_jobs
from real_hpc.cluster.local import is_running_here
from real_hpc.cluster.queue import Entry, Queue
from real_hpc.errors import InputError, JobError
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_metrics, read_outcome

State = Literal["queued", "running", "done", "failed", "stopped", "cancelled", "unknown"]


@dataclass(frozen=True)
class Status:
    kind: str
    name: str
    folder: Path
    state: State
    stage: str = ""
    progress: str = ""
    restarts: int = 0
    cause: str = ""
    log: Path | None = None
    # The ids of its live jobs.
    jobs: Sequence[str] = ()


def run_status(run: RunFolder, queue: Queue) -> Status:
    status = Status("run", run.name, run.path, "unknown", "train")
    try:
        status = _with_progress(status, run)
        return _with_state(status, run, queue)
    except JobError as error:
        # Without SLURM, only the folder can speak.
        outcome = read_outcome(run)
        if outcome and outcome["state"] != "stopped":
            return replace(status, state=outcome["state"], cause=outcome["cause"])
        return replace(status, cause=str(error))
    except InputError as error:
        return replace(status, cause=str(error))


def while_live(status: Status, live: Sequence[Entry]) -> Status:
    """`status`, as queued or running."""
    if any(entry.state != "PENDING" for entry in live):
        return replace(status, state="running")
    reasons = [entry.reason for entry in live if entry.reason not in ("None", "Dependency")]
    return replace(status, state="queued", cause=f"waiting: {reasons[0]}" if reasons else "")


def after_failures(status: Status, found: Sequence[Failure]) -> Status:
    """`status`, as failed or cancelled in the first stage that went wrong."""
    first_stage = [failure for failure in found if failure.stage == found[0].stage]
    real = [failure for failure in first_stage if not failure.cancelled]
    shown = real or first_stage
    state: State = "failed" if real else "cancelled"
    return replace(
        status, state=state, stage=found[0].stage, cause=summarise(shown), log=shown[0].log
    )


def live_ids(live: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.job_id for entry in live))


def latest_chain(folder: Path, last_stage: str) -> list[Job]:
    """The newest job of that stage, after the jobs that it waited for."""
    last = latest_job(folder, last_stage)
    return [*(job for job in read_jobs(folder) if job.id in last.after), last] if last else []


def _with_progress(status: Status, run: RunFolder) -> Status:
    provenance = read_record(run.provenance) if run.provenance.exists() else {}
    last = {line["kind"]: line for line in read_metrics(run)}
    parts = []
    if step := last.get("step"):
        parts += [
            f"epoch {step['epoch']}",
            f"step {step['step']} of {provenance.get('total_steps')}",
        ]
    scores = [line["dev_f1"] for line in read_metrics(run, "epoch") if line["dev_f1"] is not None]
    parts += [f"best dev F1 {max(scores):.3f}"] if scores else []
    restarts = max(0, len(provenance.get("attempts", ())) - 1)
    return replace(status, progress=", ".join(parts), restarts=restarts)


def _with_state(status: Status, run: RunFolder, queue: Queue) -> Status:
    live = queue.live(run.path)
    chain = latest_chain(run.path, "train")
    log = log_file(run.path, "train", chain[-1].id) if chain else None
    status = replace(status, jobs=live_ids(live), log=log if log and log.exists() else None)
    if sharding := [entry for entry in live if entry.stage == "preprocess"]:
        total = max(len(sharding), sum(len(job.tasks) for job in chain[:-1]))
        progress = f"{total - len(sharding)} of {total} tasks ended"
        return while_live(replace(status, stage="preprocess", progress=progress), sharding)
    if training := [entry for entry in live if entry.stage == "train"]:
        return while_live(status, training)
    if is_running_here(run):
        return replace(
            status, state="running", stage="train" if run.provenance.exists() else "preprocess"
        )
    outcome = read_outcome(run)
    if found := failures(run.path, chain, queue):
        status = after_failures(status, found)
    if outcome and outcome["state"] == "done":
        # A job can fail for a trained run: one that was to score its test split.
        if found and ending_file(run.path, chain[-1].id).exists():
            return status
        return _after_training(replace(status, cause=""), run, live, queue)
    if outcome and (outcome["state"] != "stopped" or status.state != "cancelled"):
        return replace(status, state=outcome["state"], cause=outcome["cause"])
    if found:
        return status
    if run.provenance.exists():
        return replace(status, state="failed", cause="its process was killed")
    return replace(status, state="stopped", cause="training never started")


def _after_training(status: Status, run: RunFolder, live: list[Entry], queue: Queue) -> Status:
    if live:
        return while_live(replace(status, stage="report"), live)
    # A report from before the last training job spoke of an earlier launch.
    reports = [job for job in read_jobs(run.path)[-1:] if job.stage == "report"]
    found = failures(run.path, reports, queue)
    if found and not (run.path / "report.json").exists():
        return after_failures(status, found)
    return replace(status, state="done", stage="")
