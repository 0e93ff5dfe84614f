"""The training job's batch step: it starts the ranks, passes on warnings, and requeues.

It stays outside the ranks so that it outlives them, however they end.
"""

import math
import os
import signal
import sys
import time
from contextlib import suppress
from typing import Any, NoReturn

from real_hpc.cluster.allocation import Allocation, restart_count
from real_hpc.cluster.jobs import job_config_file, job_files
from real_hpc.cluster.launcher import Ending, Launch
from real_hpc.config.experiment import Config
from real_hpc.config.loading import save_config
from real_hpc.errors import JobError, Stopped
from real_hpc.stages.fetch import require_staged
from real_hpc.stages.preprocess import finish_shards, plan_shards
from real_hpc.stages.train import is_finished
from real_hpc.training.stopping import STOP_SIGNALS
from real_hpc.workspace import runs
from real_hpc.workspace.lock import is_held
from real_hpc.workspace.paths import RunFolder, Workspace
from real_hpc.workspace.records import read_record, write_record

MAX_FRUITLESS_STARTS = 3
POLL_SECONDS = 0.2
# srun drops a signal that comes before its tasks exist.
REPEAT_SIGNAL_SECONDS = 10


def supervise(config: Config, workspace: Workspace, run: RunFolder) -> None:
    _Supervisor(config, workspace, run).start()


class _Supervisor:
    def __init__(self, config: Config, workspace: Workspace, run: RunFolder) -> None:
        self.config, self.workspace, self.run = config, workspace, run
        self.job_id = os.environ["SLURM_JOB_ID"]
        self.signals: list[int] = []
        self.stop_at = math.inf
        self.terminated = False

    def start(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, lambda received, _frame: self.signals.append(received))
        try:
            self._train()
        except Exception as error:
            if not isinstance(error, Stopped):
                self._write_outcome("failed", str(error))
            raise

    def _train(self) -> None:
        if is_finished(self.config, self.run):
            return
        require_staged(self.config, self.workspace)
        save_config(self.config, job_config_file(self.run.path, self.job_id))
        if plan_shards(self.config, self.workspace).missing():
            self._launch("shards")
        finish_shards(self.config, self.workspace)
        self._launch("train")

    def _launch(self, body: str) -> None:
        launch = Launch(body, self.workspace.root, self.run.path)
        while launch.srun.poll() is None:
            while self.signals:
                self._heed(self.signals.pop(0))
            if time.monotonic() >= self.stop_at:
                launch.srun.send_signal(signal.SIGUSR2)
                self.stop_at = time.monotonic() + REPEAT_SIGNAL_SECONDS
            time.sleep(POLL_SECONDS)
        ending = launch.wait()
        self.terminated |= signal.SIGTERM in self.signals
        if ending and not is_finished(self.config, self.run):
            self._leave(ending)

    def _heed(self, number: int) -> None:
        self.terminated |= number == signal.SIGTERM
        delay = 0.0
        # If SLURM gives no answer, saving is still right.
        with suppress(JobError):
            allocation = Allocation.ask()
            if allocation.fate == "evicted":
                # SIGKILL follows in seconds, and may come before the ranks have saved.
                self._requeue(allocation, "its time limit")
            elif allocation.fate == "running" and number == signal.SIGUSR2:
                delay = allocation.seconds_to_carry_on()
        print(f"{signal.Signals(number).name}: stopping in {delay:.0f} s.", flush=True)
        self.stop_at = min(self.stop_at, time.monotonic() + delay)

    def _leave(self, ending: Ending) -> NoReturn:
        allocation = Allocation.ask()
        # An srun that gets SIGTERM along with us kills the ranks.
        if allocation.fate == "running" and not (ending.stopped or self.terminated):
            raise JobError(ending.cause)
        if self._requeue(allocation, ending.cause):
            print(f"Job {self.job_id} is requeued: {ending.cause}", flush=True)
            sys.exit(0)
        self._write_outcome("cancelled", f"job {self.job_id} was cancelled")
        sys.exit(1)

    def _requeue(self, allocation: Allocation, cause: str) -> bool:
        # Being preempted is no fault of the job's.
        ours_to_decide = allocation.fate in ("running", "evicted") and not allocation.preempted
        if ours_to_decide and self._fruitless_starts() >= MAX_FRUITLESS_STARTS:
            raise JobError(
                f"job {self.job_id} was stopped {MAX_FRUITLESS_STARTS} times in a row before it "
                f"had got any further (last: {cause}). If time ran out, give it a longer limit."
            )
        try:
            return allocation.requeue()
        except JobError as error:
            message = f"job {self.job_id} could not be requeued ({error}). Launch it again."
            self._write_outcome("stopped", message)
            raise Stopped(message) from error

    def _fruitless_starts(self) -> int:
        """How many starts in a row, with this one, have got no further than an earlier one."""
        path = job_files(self.run.path) / f"{self.job_id}.progress.json"
        best: dict[str, Any] = read_record(path) if path.exists() else {"progress": [], "start": -1}
        if (progress := self._progress()) > best["progress"]:
            best = {"progress": progress, "start": restart_count()}
            write_record(path, best)
        return restart_count() - best["start"]

    def _progress(self) -> list[int]:
        return [
            -len(plan_shards(self.config, self.workspace).missing()),
            len(runs.read_metrics(self.run)),
            len(list(self.workspace.features.glob("*.h5"))),
        ]

    def _write_outcome(self, state: runs.Ending, cause: str) -> None:
        # The disk may be full. A held lock is another process's, and a scored run stands.
        with suppress(OSError):
            if not is_held(self.run.lock) and not self.run.scores.exists():
                runs.write_outcome(self.run, state, cause)
