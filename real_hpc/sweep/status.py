"""Sweeps for `real-hpc status` and `real-hpc cancel`."""

from collections import Counter
from dataclasses import replace

from real_hpc.cluster.cancel import cancel_jobs
from real_hpc.cluster.failures import failures
from real_hpc.cluster.jobs import latest_job, log_file
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status, after_failures, live_ids, while_live
from real_hpc.errors import InputError, JobError
from real_hpc.sweep.folder import SweepFolder, cancel_request, sweeps_in
from real_hpc.sweep.trial_status import cancel_trials, started_trials, wait_while
from real_hpc.workspace.lock import is_held
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.runs import read_outcome, write_outcome


def statuses(workspace: Workspace, queue: Queue) -> list[Status]:
    return [_status(folder, queue) for folder in sweeps_in(workspace)]


def cancel(status: Status, workspace: Workspace) -> None:
    folder = SweepFolder(status.folder)
    cancel_request(folder.path).touch()
    cancel_jobs(folder.path)
    # A driver that still lived would start the next trials.
    wait_while(lambda: is_held(folder.driver_lock))
    cancel_trials(folder.runs())
    write_outcome(folder.as_run, "cancelled", "cancelled on request")


def _status(folder: SweepFolder, queue: Queue) -> Status:
    sweep = Status("sweep", folder.path.name, folder.path, "unknown")
    try:
        planned = folder.planned_runs()
        trials = started_trials(folder, planned, queue)
        tally = Counter[str](trial.state for trial in trials)
        tally["stopped early"] = sum(entry["pruned"] for entry in planned)
        tally["not started"] = len(planned) - tally.total()
        counts = [f"{tally.pop('done', 0)} of {len(planned)} runs done"]
        counts += [f"{count} {state}" for state, count in sorted(tally.items()) if count]
        sweep = replace(sweep, progress=", ".join(counts), restarts=sum(t.restarts for t in trials))
        jobs = [*live_ids(queue.live(folder.path)), *(job for t in trials for job in t.jobs)]
        trials_are_live = tally["queued"] + tally["running"] > 0
        return _with_state(replace(sweep, jobs=jobs), queue, trials_are_live)
    except (InputError, JobError) as error:
        return replace(sweep, cause=str(error))


def _with_state(sweep: Status, queue: Queue, trials_are_live: bool) -> Status:
    folder, live = SweepFolder(sweep.folder), queue.live(sweep.folder)
    driver = latest_job(folder.path, "driver")
    if driver and (log := log_file(folder.path, "driver", driver.id)).exists():
        sweep = replace(sweep, log=log)
    if is_held(folder.driver_lock):
        stages = [entry.stage for entry in live if entry.stage != "driver"]
        return replace(sweep, state="running", stage=stages[0] if stages else "train")
    if waiting := [entry for entry in live if entry.stage == "driver"]:
        return while_live(replace(sweep, stage="driver"), waiting)
    if live or trials_are_live:
        return replace(sweep, state="running", cause="it has no driver; launch it again")
    if outcome := read_outcome(folder.as_run):
        return replace(sweep, state=outcome["state"], cause=outcome["cause"])
    if driver and (found := failures(folder.path, [driver], queue)):
        return after_failures(sweep, found)
    return replace(sweep, state="stopped", cause="its driver was killed; launch it again")
