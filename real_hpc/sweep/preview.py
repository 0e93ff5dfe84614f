"""`--dry-run`: the runs, the jobs and the disk that a sweep needs. It writes nothing."""

from collections.abc import Sequence

from real_hpc.cluster.chain import submit_training
from real_hpc.cluster.submit import Submitter
from real_hpc.config.site import Site
from real_hpc.sweep.disk import estimate
from real_hpc.sweep.ledger import Ledger
from real_hpc.sweep.machine import this_machine
from real_hpc.sweep.plan import Plan, Trial
from real_hpc.sweep.slurm import live_jobs


def preview(plan: Plan, site: Site | None, max_live: int, submit: bool) -> None:
    ledger = Ledger(plan)
    trials = ledger.trials
    pending = [t for t in trials if t.name not in ledger.pruned and not t.is_done()]
    waiting = {trial.name for trial in pending}
    print(f"Sweep {plan.name}, in {plan.folder}")
    for trial in trials:
        state = "stopped early" if trial.name in ledger.pruned else "done"
        splits = " and ".join(trial.config.scored_splits)
        print(
            f"  {trial.name}: {f'to run, scored on {splits}' if trial.name in waiting else state}"
        )
    to_come = _repeats_to_come(plan, ledger)
    if to_come:
        print(f"  then the winner on its other seeds: {len(to_come)} more")
    slots = live_jobs(site, max_live) if site else this_machine(plan.configs).slots(plan.configs)
    slots = min(slots, max_live)
    print(f"{len(pending + to_come)} of {len(trials + to_come)} runs to go, {slots} at a time.")
    if site:
        _print_jobs(plan, site, pending, submit)
    disk = estimate(plan, trials + to_come, slots)
    print(f"Disk: about {_size(disk.at_the_end)} at the end, and {_size(disk.at_most)} at most.")
    for assumption in disk.assumptions:
        print(f"  {assumption}")


def _repeats_to_come(plan: Plan, ledger: Ledger) -> list[Trial]:
    """Before a winner is known, any point can stand in for it."""
    if ledger.winner or not plan.points:
        return []
    searched = {trial.name for trial in ledger.search}
    return [trial for trial in plan.repeats(plan.points[0]) if trial.name not in searched]


def _print_jobs(plan: Plan, site: Site, pending: Sequence[Trial], submit: bool) -> None:
    submitter = Submitter(site, plan.workspace, plan.folder, dry_run=True)
    if submit:
        submitter.job("driver", print)
    if pending:
        print("One job for each missing shard, and then one for each run:")
        submitter.job("preprocess", print)
        submit_training(pending[0].config, site, plan.workspace, pending[0].run, dry_run=True)
    submitter.job("report", print)


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(1, round(count / 1e6))} MB"
