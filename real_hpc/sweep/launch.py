"""Check and stage on the login node, then drive the sweep here or as a job."""

from functools import partial

from real_hpc.cluster.jobs import submitting
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.submit import Submitter
from real_hpc.config.site import Site
from real_hpc.errors import InputError
from real_hpc.stages.fetch import ensure_staged
from real_hpc.stages.preprocess import plan_shards
from real_hpc.sweep.driver import already_driven, drive
from real_hpc.sweep.folder import SweepFolder, cancel_request
from real_hpc.sweep.ledger import Ledger
from real_hpc.sweep.plan import Plan, distinct_inputs
from real_hpc.workspace.lock import is_held
from real_hpc.workspace.publish import remove


def make_ready(plan: Plan, site: Site | None) -> None:
    """Find what would fail every trial alike, and fetch what the compute nodes cannot."""
    if site:
        Submitter(site, plan.workspace, plan.folder).verify("preprocess", "train", "report")
    for config in distinct_inputs(plan.configs):
        ensure_staged(config, plan.workspace)
        plan_shards(config, plan.workspace)


def drive_here(plan: Plan, site: Site | None, max_live: int) -> None:
    Ledger(plan)  # A changed config is refused before anything is downloaded.
    if site:
        _refuse_a_second_driver(plan)
    make_ready(plan, site)
    drive(plan, site, max_live)


def submit_driver(plan: Plan, site: Site, max_live: int) -> None:
    ledger = Ledger(plan)
    submitter = Submitter(site, plan.workspace, plan.folder)
    submitter.verify("driver")
    make_ready(plan, site)
    with submitting(plan.folder):
        _refuse_a_second_driver(plan)
        remove(cancel_request(plan.folder))
        ledger.save()
        print(submitter.job("driver", partial(drive, plan, site, max_live), resumable=True))


def _refuse_a_second_driver(plan: Plan) -> None:
    queued = any(entry.stage == "driver" for entry in Queue().live(plan.folder))
    if queued or is_held(SweepFolder(plan.folder).driver_lock):
        raise InputError(already_driven(plan))
