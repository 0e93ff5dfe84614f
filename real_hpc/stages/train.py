"""From shards to a finished run folder. Importing this does not import torch."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from real_hpc.config.documents import parse_overrides
from real_hpc.config.experiment import Config
from real_hpc.config.loading import OPERATIONAL_KEYS, differences, load_config, save_config
from real_hpc.errors import InputError, RealHpcError, Stopped
from real_hpc.model.spec import read_spec
from real_hpc.training.placement import ALONE, Placement
from real_hpc.training.stopping import catching_signals
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.lock import exclusive
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.publish import remove, remove_drafts
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_outcome, write_outcome

LONGEST_READABLE_NAME = 80


def default_name(config_argument: str, overrides: Sequence[str]) -> str:
    """Such as `propara-epochs=2`: the same for the same command, and another for another."""
    changes = sorted(
        (key, str(value))
        for key, value in dict(parse_overrides(overrides)).items()
        if key not in OPERATIONAL_KEYS
    )
    stem = Path(config_argument).stem.lstrip(".")
    name = "-".join([stem, *(f"{key.rpartition('.')[2]}={value}" for key, value in changes)])
    plain = re.sub(r"[^\w.=-]+", "_", name, flags=re.ASCII)[:LONGEST_READABLE_NAME]
    return name if name == plain else f"{plain}-{fingerprint(stem, changes)[:8]}"


def open_run(config: Config, workspace: Workspace, run: RunFolder) -> None:
    """Create the run's folder, or make sure that it holds this same experiment."""
    if config.train.start_from and not run.scores.exists():
        read_spec(config.train.start_from)
    recorded = load_config(str(run.config)) if run.config.exists() else None
    if recorded and (changed := differences(recorded, config)):
        raise InputError(
            f"{run.path} holds a run with another config: {'; '.join(changed)}. "
            "Choose another --name, or delete that folder."
        )
    run.logs.mkdir(parents=True, exist_ok=True)
    if recorded != config and not is_finished(config, run):
        save_config(config, run.config)


def is_finished(config: Config, run: RunFolder) -> bool:
    return (
        run.scores.exists()
        and set(config.scored_splits) <= set(read_record(run.scores))
        and (read_outcome(run) or {}).get("state") == "done"
    )


def train(
    config: Config, workspace: Workspace, run: RunFolder, placement: Placement = ALONE
) -> None:
    """One rank's part. It raises Stopped, after a checkpoint, if any rank gets a signal."""
    in_charge = _in_charge_of(run, config, workspace) if placement.rank == 0 else nullcontext()
    with catching_signals() as stop, in_charge:
        from real_hpc.stages.train_rank import train_rank

        train_rank(config, workspace, run, placement, stop)


@contextmanager
def _in_charge_of(run: RunFolder, config: Config, workspace: Workspace) -> Iterator[None]:
    """Keep other processes out of the folder, and record how the attempt ends."""
    refusal = f"{run.path} is being trained by another process. Wait for it, or cancel it."
    with exclusive(run.lock, refusal, patience=5):
        open_run(config, workspace, run)
        remove_drafts(run.path)
        remove(run.outcome)
        try:
            yield
        except BaseException as error:
            # A full disk must not hide the error that it caused.
            with suppress(OSError):
                _record_ending(run, error)
            raise
        remove(run.checkpoints)
        write_outcome(run, "done")


def _record_ending(run: RunFolder, error: BaseException) -> None:
    cause = str(error) if isinstance(error, RealHpcError) else repr(error)
    if run.scores.exists():
        # Only a later scoring of test went wrong; the run itself stands.
        write_outcome(run, "done")
    elif isinstance(error, Stopped | KeyboardInterrupt):
        write_outcome(run, "stopped", cause)
    else:
        write_outcome(run, "failed", cause)
