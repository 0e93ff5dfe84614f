"""What `run`, `train` and `preprocess` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from real_hpc.cluster.chain import submit_run
from real_hpc.cluster.follow import follow
from real_hpc.cluster.local import running_here
from real_hpc.cluster.status import run_status
from real_hpc.cluster.submit import Submitter
from real_hpc.config.experiment import Config
from real_hpc.config.loading import load_config
from real_hpc.config.site import Site, load_site
from real_hpc.stages.fetch import ensure_staged, require_staged
from real_hpc.stages.preprocess import plan_shards, preprocess
from real_hpc.stages.staging import data_is_staged
from real_hpc.stages.train import default_name, is_finished, open_run, train
from real_hpc.workspace.paths import RunFolder, Workspace


@dataclass(frozen=True)
class Request:
    config: Config
    workspace: Workspace
    run: RunFolder
    site: Site | None
    dry_run: bool

    @classmethod
    def staged(
        cls,
        argument: str,
        overrides: Sequence[str] | None,
        name: str | None,
        root: Path,
        site_name: str | None,
        dry_run: bool,
    ) -> Self:
        """Compute nodes have no network, so everything is staged here first."""
        config, workspace = load_config(argument, overrides or ()), Workspace(root)
        run = workspace.run(default_name(argument, overrides or ()) if name is None else name)
        site = load_site(site_name) if site_name else None
        if not dry_run:
            ensure_staged(config, workspace)
        elif not data_is_staged(config, workspace):
            require_staged(config, workspace)
        return cls(config, workspace, run, site, dry_run)

    def finish_run(self, wait: bool, report: bool) -> bool:
        """Whether the run has its scores, and is not merely queued or described."""
        if self.site:
            return self._submit(self.site, wait, report)
        if self.dry_run:
            self._describe()
        else:
            self._train_here()
        return not self.dry_run

    def _submit(self, site: Site, wait: bool, report: bool) -> bool:
        submitter = Submitter(site, self.workspace, self.run.path, self.dry_run)
        jobs, attached = submit_run(self.config, submitter, report)
        if not jobs:
            print(f"{self.run.name} is finished, so nothing is submitted.")
        if self.dry_run or not jobs:
            return not self.dry_run
        print(f"{'Attached to' if attached else 'Submitted'} {self.run.name}, in {self.run.path}")
        print(*jobs, sep="\n", flush=True)
        if wait:
            follow(partial(run_status, self.run))
        return wait

    def _describe(self) -> None:
        if is_finished(self.config, self.run):
            print(f"{self.run.name} is finished, so nothing would be trained.")
        else:
            missing = len(plan_shards(self.config, self.workspace).missing())
            print(f"This machine would build {missing} shards, and train into {self.run.path}")

    def _train_here(self) -> None:
        # A bad corpus is refused before it leaves a run folder behind.
        plan_shards(self.config, self.workspace)
        open_run(self.config, self.workspace, self.run)
        if not is_finished(self.config, self.run):
            with running_here(self.run):
                preprocess(self.config, self.workspace)
                train(self.config, self.workspace, self.run)
