"""A short job on the training allocation that tries every rank's device, and their talking."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from real_hpc.cluster.cancel import cancel_jobs
from real_hpc.cluster.failures import failures
from real_hpc.cluster.follow import follow
from real_hpc.cluster.jobs import Job
from real_hpc.cluster.launcher import Launch
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.rank_bodies import probe_file
from real_hpc.cluster.status import Status, after_failures, while_live
from real_hpc.cluster.submit import Submitter
from real_hpc.config.site import Site
from real_hpc.errors import JobError, Stopped
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.records import read_record

# The work takes seconds, but a first import of torch from a shared disk can take minutes.
TIME_LIMIT_MINUTES = 5


def probe(site: Site, workspace: Workspace) -> str:
    """What the ranks found. JobError if it is not what the profile asks for."""
    folder = workspace.root / "probes"
    work = partial(_launch_ranks, workspace.root, folder)
    job = Submitter(site, workspace, folder).job(
        "train", work, options={"time": TIME_LIMIT_MINUTES}
    )
    try:
        follow(partial(_status, folder, job))
    except Stopped:
        cancel_jobs(folder, wait=False)
        raise Stopped("The probe was cancelled.") from None
    ranks = read_record(probe_file(folder, job.id))["ranks"]
    found = ", ".join(f"{rank['host']} ({rank['device']})" for rank in ranks)
    if not all(rank["sum_is_right"] for rank in ranks):
        raise JobError(f"A sum over the ranks came out wrong: {found}. Tell the site's staff.")
    if site.resources("train").gpu_count and any(rank["device"] == "cpu" for rank in ranks):
        raise JobError(
            f"GPUs were allocated, but torch could not use them all: {found}. "
            "Install a CUDA build of torch that suits the nodes' driver."
        )
    return f"the ranks reach each other: {found}"


def _launch_ranks(root: Path, folder: Path) -> None:
    if ending := Launch("probe", root, folder).wait():
        raise JobError(ending.cause)


def _status(folder: Path, job: Job, queue: Queue) -> Status:
    status = Status("probe", f"Probe job {job.id}", folder, "done")
    if live := [entry for entry in queue.live(folder) if entry.id == job.id]:
        return while_live(status, live)
    found = failures(folder, [job], queue)
    return replace(after_failures(status, found), stage="") if found else status
