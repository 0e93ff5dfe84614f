"""Plain functions as SLURM jobs and arrays, through submitit."""

import os
import re
import shlex
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import submitit

from real_hpc.cluster.clients import ask, one_line
from real_hpc.cluster.frozen import PYTHON, freeze_code, use_code_line
from real_hpc.cluster.jobs import Job, folder_tag, job_files, job_name, log_file, record_jobs
from real_hpc.cluster.options import (
    Options,
    as_arguments,
    sbatch_environment,
    stage_options,
    verify_request,
)
from real_hpc.cluster.queue import Queue
from real_hpc.cluster.task import Task
from real_hpc.config.site import Site, Stage
from real_hpc.errors import InputError, JobError
from real_hpc.workspace.paths import Workspace

Work = Callable[[], object]
# An array leaves room under the queue limit for the two jobs that may follow it.
FOLLOWING_JOBS = 2
_environment_lock = threading.Lock()


@dataclass(frozen=True)
class Submitter:
    """Submits the jobs of `folder`, which gets their record and their logs."""

    site: Site
    workspace: Workspace
    folder: Path
    dry_run: bool = False

    def verify(self, *stages: Stage) -> None:
        """Refuse what could never run, before any part of a chain is queued."""
        check_workspace_path(self.workspace)
        for stage in () if self.dry_run else stages:
            verify_request(stage, stage_options(self.site, stage))

    def job(
        self,
        stage: Stage,
        work: Work,
        *,
        after_ok: Sequence[Job] = (),
        after_any: Sequence[Job] = (),
        options: Mapping[str, str | int | bool] | None = None,
        frozen: bool = True,
        resumable: bool = False,
    ) -> Job:
        """`work` starts again after a preemption and, if `resumable`, at the time limit."""
        task = Task.of(self.folder, {stage: work}, resumable)
        return self._submit(stage, [task], after_ok, after_any, dict(options or {}), frozen)

    def array(
        self,
        stage: Stage,
        work: Mapping[str, Work],
        *,
        after_ok: Sequence[Job] = (),
        after_any: Sequence[Job] = (),
    ) -> list[Job]:
        """One task for each label, or for several where the queue has no room for more."""
        labels = list(work)
        count = min(len(labels), self._room_in_queue() or len(labels)) if labels else 0
        tasks = [
            Task.of(self.folder, {label: work[label] for label in labels[first::count]})
            for first in range(count)
        ]
        jobs: list[Job] = []
        size = self.site.max_array_size if self.dry_run else self._array_size()
        for first in range(0, count, size):
            part = tasks[first : first + size]
            # One array at a time, so that the throttle holds for them all.
            jobs.append(self._submit(stage, part, after_ok, [*after_any, *jobs[-1:]], {}, True))
        return jobs

    def _array_size(self) -> int:
        limits = re.findall(r"^MaxArraySize += (\d+)", ask("scontrol", "show", "config"), re.M)
        # One task is a plain job, which a site without arrays takes too.
        return max(1, min([self.site.max_array_size, *map(int, limits)]))

    def _room_in_queue(self) -> int | None:
        if self.site.max_queued_jobs is None:
            return None
        queued = 0 if self.dry_run else Queue().count_live()
        room = self.site.max_queued_jobs - queued - FOLLOWING_JOBS
        if room < 1:
            raise JobError(
                f"You have {queued} jobs in the queue, and max_queued_jobs is "
                f"{self.site.max_queued_jobs}. Run this again when some have ended."
            )
        return room

    def _submit(
        self,
        stage: Stage,
        tasks: Sequence[Task],
        after_ok: Sequence[Job],
        after_any: Sequence[Job],
        extra: Options,
        frozen: bool,
    ) -> Job:
        name = job_name(self.folder, stage)
        options = stage_options(self.site, stage) | extra
        conditions = [f"afterok:{job.id}" for job in after_ok]
        conditions += [f"afterany:{job.id}" for job in after_any]
        if conditions:
            conditions += [str(extra["dependency"])] if "dependency" in extra else []
            options |= {"dependency": ",".join(conditions), "kill-on-invalid-dep": "yes"}
        if self.dry_run:
            ids = self._print(stage, tasks, options)
        else:
            ids = self._queue(stage, tasks, options | {"job-name": name}, frozen)
        labels = {task_id: list(task.work) for task_id, task in zip(ids, tasks, strict=True)}
        after = [job.id for job in (*after_ok, *after_any)]
        job = Job(ids[0].partition("_")[0], name, stage, labels, after)
        if not self.dry_run:
            record_jobs(self.folder, [job])
        return job

    def _print(self, stage: Stage, tasks: Sequence[Task], options: Options) -> list[str]:
        if len(tasks) > 1:
            options = options | {"array": f"0-{len(tasks) - 1}%{self.site.max_parallel_tasks}"}
        print(f"{stage.upper()}: sbatch {shlex.join(as_arguments(options))}")
        for line in self.site.resources(stage).setup:
            print(f"    {line}")
        return [f"{stage.upper()}_{index}" for index in range(len(tasks))]

    def _queue(
        self, stage: Stage, tasks: Sequence[Task], options: Options, frozen: bool
    ) -> list[str]:
        self.verify()
        record_jobs(self.folder, [])  # From here on, the queue is searched for this folder's jobs.
        alias = self._plain_alias()
        pattern = "%A_%a" if len(tasks) > 1 else "%j"
        options = options | {
            "output": str(log_file(Path(str(alias).replace("%", "%%")), stage, pattern)),
            "signal": f"B:USR2@{self.site.warning_seconds}",
        }
        setup = [
            "trap '' USR2  # A warning must not end the job before Python listens for it.",
            *self.site.resources(stage).setup,
            "export SUBMITIT_LOG_LEVEL=ERROR",
            *([use_code_line(freeze_code(self.workspace))] if frozen else []),
        ]
        try:
            executor = submitit.SlurmExecutor(job_files(alias), python=f"exec {shlex.join(PYTHON)}")
            executor.update_parameters(
                # None withdraws submitit's own defaults.
                **dict.fromkeys(("job_name", "time", "wckey")),
                additional_parameters=options,
                array_parallelism=self.site.max_parallel_tasks,
                setup=setup,
                stderr_to_stdout=True,
                use_srun=False,
            )
            with _environment(sbatch_environment(options)), redirect_stderr(StringIO()):
                return [job.job_id for job in executor.submit_array(tasks)]
        except RuntimeError as error:  # All of submitit's errors are of this kind.
            raise JobError(f"SLURM refused the {stage} job: {one_line(str(error))}") from error

    def _plain_alias(self) -> Path:
        """A link to the folder. SLURM and submitit would read a `%j` in its name as a pattern."""
        alias = self.workspace.root / "jobs" / folder_tag(self.folder)
        alias.parent.mkdir(parents=True, exist_ok=True)
        if not alias.is_symlink():
            alias.symlink_to(self.folder.resolve())
        job_files(alias).mkdir(parents=True, exist_ok=True)
        return alias


def check_workspace_path(workspace: Workspace) -> None:
    if found := re.search(r"%[jtAa]|[\\:\n\r]", str(workspace.root)):
        raise InputError(
            f"Jobs cannot use the workspace {workspace.root}, because {found[0]!r} has a meaning "
            "in their log and module paths. Choose another with --workspace, or a link to this one."
        )


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """submitit gives sbatch the environment of this process."""
    with _environment_lock:
        hidden = {name: os.environ.pop(name) for name in os.environ.keys() - variables.keys()}
        try:
            yield
        finally:
            os.environ.update(hidden)
