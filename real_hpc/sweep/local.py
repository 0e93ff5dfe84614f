"""Trials as processes on this machine."""

import os
import pickle
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from real_hpc.cluster.frozen import PYTHON, freeze_code
from real_hpc.cluster.local import is_running_here
from real_hpc.cluster.queue import Queue
from real_hpc.errors import InputError, JobError
from real_hpc.sweep import worker
from real_hpc.sweep.machine import this_machine
from real_hpc.sweep.plan import Plan, Trial, distinct_inputs
from real_hpc.sweep.processes import process_of, terminate


class LocalRunner:
    poll_seconds = 1.0

    def __init__(self, plan: Plan, max_live: int) -> None:
        self._plan = plan
        self._machine = this_machine(plan.configs)
        self.slots = min(max_live, self._machine.slots(plan.configs))
        self._code = freeze_code(plan.workspace)
        self._trials: Sequence[Trial] = ()
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._gpus: dict[str, str] = {}

    def prepare(self, trials: Sequence[Trial]) -> None:
        queue = Queue()
        if any(queue.live(trial.run.path) for trial in trials):
            raise InputError(
                f"{self._plan.name} has jobs on the cluster. Add --site to reattach to them, "
                "or end them with `real-hpc cancel`."
            )
        if not self._trials:
            configs = distinct_inputs(trial.config for trial in trials)
            self._do(
                partial(worker.prepare, configs, self._plan.workspace), "No trial was started."
            )
        self._trials = trials

    def start(self, trial: Trial) -> str:
        threads = self._machine.threads_each(min(self.slots, len(self._trials)))
        variables = {"OMP_NUM_THREADS": str(threads)}
        if self._machine.gpus:
            variables["CUDA_VISIBLE_DEVICES"] = self._gpus[trial.name] = self._idlest_gpu()
        trial.run.logs.mkdir(exist_ok=True)
        work = partial(worker.train_trial, trial.config, self._plan.workspace, trial.run)
        with (trial.run.logs / "train.log").open("ab") as log:
            # A session of its own lets it outlive a killed driver, as a job does.
            child = self._spawn(work, variables, stdout=log, stderr=log, start_new_session=True)
        self._children[trial.name] = child
        return f"process {child.pid}"

    def live(self, trials: Sequence[Trial]) -> set[str]:
        return {trial.name for trial in trials if self._child(trial) or is_running_here(trial.run)}

    def stop(self, trial: Trial) -> None:
        if child := self._child(trial):
            child.terminate()
        else:
            terminate(trial.run)

    def leave(self) -> str:
        for trial in self._trials:
            self.stop(trial)
        for child in self._children.values():
            child.wait()
        return "The same command carries on from the trials' checkpoints."

    def gather(self) -> None:
        work = partial(worker.report, self._plan.folder, self._plan.workspace)
        self._do(work, "No report was written.")

    def _do(self, work: Callable[[], None], consequence: str) -> None:
        """The process prints its own complaint."""
        process = self._spawn(work, {})
        try:
            code = process.wait()
        finally:
            process.terminate()
        if code:
            raise (InputError if code == InputError.exit_code else JobError)(consequence)

    def _child(self, trial: Trial) -> subprocess.Popen[bytes] | None:
        child = self._children.get(trial.name)
        return child if child and child.poll() is None else None

    def _idlest_gpu(self) -> str:
        taken = [
            self._gpus[trial.name]
            if self._child(trial)
            else (process_of(trial.run) or {}).get("gpu")
            for trial in self._trials
        ]
        return min(self._machine.gpus, key=taken.count)

    def _spawn(
        self, work: Callable[[], None], variables: dict[str, str], **options: Any
    ) -> subprocess.Popen[bytes]:
        path = os.pathsep.join(filter(None, [str(self._code), os.environ.get("PYTHONPATH")]))
        process = subprocess.Popen(
            [*PYTHON, "-m", worker.__name__],
            env=os.environ | variables | {"PYTHONPATH": path},
            stdin=subprocess.PIPE,
            **options,
        )
        assert process.stdin
        with process.stdin:
            pickle.dump(work, process.stdin)
        return process
