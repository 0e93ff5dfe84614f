"""plan.json: the runs that should exist, and what the sweep has decided about them."""

from real_hpc.config.documents import validated
from real_hpc.config.experiment import Config
from real_hpc.config.loading import differences, load_config
from real_hpc.errors import InputError
from real_hpc.sweep.folder import SweepFolder
from real_hpc.sweep.plan import Plan, Trial, Variant
from real_hpc.workspace.records import Record, read_record, write_record


class Ledger:
    """Reading it refuses a plan that contradicts the runs already in the folder."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        folder = SweepFolder(plan.folder)
        self._path = folder.plan
        self.search = plan.search_trials()
        self.named = plan.named_trials()
        earlier = read_record(self._path) if self._path.exists() else {}
        self.winner: Variant | None = None
        self.repeats: list[Trial] = []
        self.choose(next((p for p in plan.points if p.name == earlier.get("winner")), None))
        # Without early stopping, trials that an earlier launch stopped carry on.
        search = plan.definition.search
        runs = folder.planned_runs() if earlier and search and search.early_stopping else []
        self.pruned: dict[str, int] = {r["name"]: r["pruned_at"] for r in runs if r["pruned"]}
        if earlier and folder.runs():
            self._refuse_changes(validated(Config, earlier.get("base", {}), str(self._path)))

    @property
    def trials(self) -> list[Trial]:
        return list({t.name: t for t in self.search + self.repeats + self.named}.values())

    @property
    def contenders(self) -> list[Trial]:
        """The runs among which the winner is found: the search's, or else the named variants'."""
        return [trial for trial in self.search or self.named if trial.name not in self.pruned]

    def choose(self, winner: Variant | None) -> None:
        self.winner = winner
        self.repeats = self._plan.repeats(winner) if winner else []

    def save(self) -> None:
        searched = {trial.name for trial in self.search}
        final = {trial.name for trial in self.repeats + self.named}

        def entry(trial: Trial) -> Record:
            return {
                "name": trial.name,
                "variant": trial.variant.name,
                "phase": "final" if trial.name in final else "search",
                "searched": trial.name in searched,
                "settings": trial.variant.settings,
                "seed": trial.config.train.seed,
                "fold": trial.config.fold.index if trial.config.fold else None,
                "pruned": trial.name in self.pruned,
                "pruned_at": self.pruned.get(trial.name),
            }

        record = {
            "name": self._plan.name,
            "runs": [entry(trial) for trial in self.trials],
            "winner": self.winner.name if self.winner else None,
            "layout": self._plan.definition.layout,
            "base": self._plan.base.model_dump(mode="json"),
        }
        write_record(self._path, record)

    def _refuse_changes(self, earlier_base: Config) -> None:
        def refuse(what: str, changed: list[str]) -> None:
            if changed:
                raise InputError(
                    f"{self._plan.folder} was started with another {what}: {', '.join(changed)}. "
                    "Change that back, or start a new sweep with --name."
                )

        refuse("base config", differences(earlier_base, self._plan.base))
        for trial in self.trials:
            try:
                recorded = load_config(str(trial.run.config))
            except InputError:
                continue  # Not yet started, or damaged, which fails that trial alone.
            refuse(f"config for {trial.variant.name}", differences(recorded, trial.config))
