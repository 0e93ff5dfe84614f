"""Read and rescore each finished run. One that cannot be read is listed, and the rest go on."""

from dataclasses import dataclass, replace

from pydantic import BaseModel, ConfigDict, Field

from real_hpc.config.documents import validated
from real_hpc.config.experiment import Config
from real_hpc.config.loading import load_config
from real_hpc.errors import InputError
from real_hpc.report.listing import Listing, Planned
from real_hpc.report.rescoring import Rescorer, Scored
from real_hpc.scoring.printing import SENTENCE_MEASURES
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_metrics, read_outcome

SPLITS = ("dev", "test")


class Attempt(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    seconds: float
    code: str
    hardware: str
    ranks: int
    precision: str


class Provenance(BaseModel):
    data: str
    data_differs_from_published: bool = False
    encoder: str
    attempts: list[Attempt] = Field(min_length=1)


class Epoch(BaseModel):
    epoch: int
    loss: float
    dev_f1: float | None = None


class _RecordedSplit(BaseModel):
    document: dict[str, object] | None = None
    recipes: dict[str, object] | None = None
    sentence: dict[str, float | dict[str, list[int]]] | None = None


class _Recorded(BaseModel):
    epoch: int
    dev: _RecordedSplit
    test: _RecordedSplit | None = None


@dataclass(frozen=True)
class Run:
    planned: Planned
    config: Config
    provenance: Provenance
    epoch: int
    curve: list[Epoch]
    splits: dict[str, Scored]

    @property
    def name(self) -> str:
        return self.planned.name


def read_runs(listing: Listing, rescorer: Rescorer) -> list[Run]:
    runs = []
    for planned, folder in listing.runs:
        try:
            if folder.scores.exists():
                runs.append(_read_run(planned, folder, rescorer, listing))
            elif not planned.pruned:
                listing.complain(planned.name, _why_unfinished(folder))
        except (InputError, OSError) as error:
            listing.complain(planned.name, f"damaged, and left out: {error}")
    return runs


def _why_unfinished(folder: RunFolder) -> str:
    if not folder.path.exists():
        return "missing: it was never started, or its folder is gone"
    if (outcome := read_outcome(folder)) is None:
        return "not finished: it is waiting or training, or it was killed"
    if outcome.get("state") == "done":
        return "damaged, and left out: it has lost its scores.json"
    return ": ".join(str(outcome[key]) for key in ("state", "cause") if outcome.get(key))


def _read_run(planned: Planned, folder: RunFolder, rescorer: Rescorer, listing: Listing) -> Run:
    if not folder.config.is_file():
        raise InputError(f"{folder.config} is missing.")
    config = load_config(str(folder.config))
    provenance = validated(Provenance, read_record(folder.provenance), str(folder.provenance))
    recorded = validated(_Recorded, read_record(folder.scores), str(folder.scores))
    task, splits = config.data.task, {}
    for split in SPLITS:
        if (before := getattr(recorded, split)) is None:
            if split in config.scored_splits:
                listing.complain(planned.name, f"{split} has not been scored yet")
            continue
        answers = rescorer.answers(folder.answers(split), task)
        by_sentence = (config.data.corpus, split) == ("propara", "test")
        scored = rescorer.score(folder.predictions(split), answers, task, by_sentence)
        if scored.official != (before.document or before.recipes):
            problem = f"its {split} predictions no longer give its scores.json; they were rescored"
            listing.complain(planned.name, problem)
        elif not scored.sentence and _has_all_measures(before.sentence):
            # The sentence-level gold is not staged in this workspace.
            scored = replace(scored, sentence=before.sentence)
        splits[split] = scored
    return Run(
        planned, config, provenance, recorded.epoch, _curve(planned, folder, listing), splits
    )


def _has_all_measures(sentence: dict[str, object] | None) -> bool:
    return all(isinstance((sentence or {}).get(name), float) for name in SENTENCE_MEASURES)


def _curve(planned: Planned, folder: RunFolder, listing: Listing) -> list[Epoch]:
    try:
        lines = read_metrics(folder, "epoch")
        return [validated(Epoch, line, str(folder.metrics)) for line in lines]
    except InputError as error:
        listing.complain(planned.name, f"no learning curve: {error}")
        return []
