"""A prediction as jobs: an array for the parts that are missing, and then their merging."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from real_hpc.cluster.cancel import cancel_jobs
from real_hpc.cluster.failures import failures
from real_hpc.cluster.jobs import Job, read_jobs, submitting
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.status import Status, after_failures, latest_chain, live_ids, while_live
from real_hpc.cluster.submit import Submitter
from real_hpc.errors import InputError, JobError
from real_hpc.model.spec import read_spec
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.predict import Counts, Request
from real_hpc.stages.predict_parts import (
    PLAN,
    Plan,
    adopt,
    cut_into_parts,
    merge_parts,
    predict_part,
)
from real_hpc.tracking.outputs import check_writable
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import PARTIAL_SUFFIX, remove, remove_drafts

# Merging needs what a report needs: one CPU, and the mail that says that all has ended.
MERGING: Final = "report"


def submit_prediction(
    model: Path, request: Request, submitter: Submitter, part_size: int, device: str
) -> tuple[list[Job], Counts]:
    """The jobs that will finish it, new or already live; none if it is done."""
    folder = submitter.folder
    if submitter.dry_run:
        with TemporaryDirectory() as scratch:
            unwritten = replace(request, rejects=request.rejects and Path(scratch, "rejects"))
            plan, counts = cut_into_parts(model, unwritten, folder, Path(scratch, "in"), part_size)
        return _submit(plan, submitter, device), counts
    annotator = read_spec(model).annotator
    submitter.verify("predict", MERGING)
    with submitting(folder):
        remove_drafts(folder)
        parts = folder / f".inputs{PARTIAL_SUFFIX}"
        try:
            plan, counts = cut_into_parts(model, request, folder, parts, part_size)
            if (live := _live_jobs(plan)) or plan.is_merged:
                return live, counts
            check_writable(plan.output)
            ensure_annotator(annotator, submitter.workspace)
            adopt(plan, parts)
        finally:
            remove(parts)
        try:
            return _submit(plan, submitter, device), counts
        except BaseException:
            # Half a chain would run with nothing to merge it.
            cancel_jobs(folder, wait=False)
            raise


def statuses(workspace: Workspace, queue: Queue) -> list[Status]:
    plans = sorted((workspace.root / "predictions").glob(f"*/{PLAN}"))
    return [prediction_status(path.parent, queue) for path in plans]


def cancel(status: Status, workspace: Workspace) -> None:
    cancel_jobs(status.folder)


def prediction_status(folder: Path, queue: Queue) -> Status:
    status = Status("prediction", folder.name, folder, "unknown", "predict")
    try:
        plan = Plan.read(folder)
        # Before the folder is read, so that a job that has just ended has left its files.
        live = queue.live(folder)
    except InputError as error:
        return replace(status, cause=str(error))
    except JobError as error:
        return _done(status, plan) if plan.is_merged else replace(status, cause=str(error))
    if not live and plan.is_merged:
        return _done(status, plan)
    done = plan.parts - (0 if plan.is_merged else len(plan.missing()))
    status = replace(status, progress=f"{done} of {plan.parts} parts", jobs=live_ids(live))
    if live:
        is_tracking = any(entry.stage == "predict" for entry in live)
        return while_live(replace(status, stage="predict" if is_tracking else "merge"), live)
    if found := failures(folder, latest_chain(folder, MERGING), queue):
        status = after_failures(status, found)
        return replace(status, stage="merge" if status.stage == MERGING else status.stage)
    if not plan.inputs.exists():
        return replace(_done(status, plan), cause=f"{plan.output} has since been moved or changed")
    return replace(status, state="stopped", cause="run the same command again")


def _done(status: Status, plan: Plan) -> Status:
    return replace(status, state="done", stage="", progress=f"{plan.procedures:,} procedures")


def _live_jobs(plan: Plan) -> list[Job]:
    live = Queue().live(plan.folder)
    if live and Plan.read(plan.folder).fingerprint != plan.fingerprint:
        raise InputError(
            f"Jobs are writing {plan.output} from other input, code or settings. Wait for them, "
            f"choose another --output, or run `real-hpc cancel {plan.folder.name}`."
        )
    if any(entry.stage == MERGING for entry in live):
        return [job for job in read_jobs(plan.folder) if job.id in live_ids(live)]
    # Nothing would merge what these track.
    cancel_jobs(plan.folder)
    return []


def _submit(plan: Plan, submitter: Submitter, device: str) -> list[Job]:
    if plan.is_merged:
        return []
    work = {
        f"part {index}": partial(predict_part, plan, index, submitter.workspace, device)
        for index in plan.missing()
    }
    jobs = submitter.array("predict", work)
    return [*jobs, submitter.job(MERGING, partial(merge_parts, plan), after_any=jobs)]
