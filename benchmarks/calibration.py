"""How often a run's model is right on dev, by the confidence that it reports."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

import real_hpc
from real_hpc.corpus.procedure import ABSENT, UNKNOWN
from real_hpc.corpus.reading import read_procedures
from real_hpc.graph.terms import terms, without_determiner
from real_hpc.model.spec import read_spec
from real_hpc.workspace.paths import RunFolder

BINS = 10
SHOWN_BANDS = ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01))


def is_same_place(predicted: str, gold: str) -> bool:
    if {predicted, gold} & {ABSENT, UNKNOWN}:
        return predicted == gold
    return terms(without_determiner(predicted)) == terms(without_determiner(gold))


def judged(run: RunFolder) -> dict[str, list[tuple[float, bool]]]:
    """The confidence of each prediction and whether it is right, by its kind."""
    procedures = read_procedures(run.answers("dev"), read_spec(run.model).task)
    found = defaultdict(list)
    with real_hpc.load(run.model) as tracker:
        for procedure, result in zip(procedures, tracker.track_all(procedures), strict=True):
            for gold, entity in zip(procedure.tracks, result.entities, strict=True):
                actions = zip(entity.actions, gold.actions, entity.action_confidence, strict=True)
                for action, right, confidence in actions:
                    found["actions"].append((confidence, action == right))
                    if action not in ("NONE", "O"):
                        found["changes"].append((confidence, action == right))
                places = (entity.locations, gold.locations, entity.location_confidence)
                for place, right, confidence in zip(*places, strict=True):
                    found["locations"].append((confidence, is_same_place(place, right)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of a finished run")
    for kind, pairs in sorted(judged(RunFolder(parser.parse_args().run)).items()):
        confidence, is_right = np.array(pairs).T
        bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
        error = np.abs(np.bincount(bins, confidence - is_right)).sum() / len(pairs)
        print(
            f"{kind}: {len(pairs)}, mean confidence {confidence.mean():.2f}, "
            f"{is_right.mean():.0%} right, expected calibration error {error:.3f}"
        )
        for low, high in SHOWN_BANDS:
            if len(band := is_right[(low <= confidence) & (confidence < high)]):
                print(f"  {low} to {min(high, 1)}: {band.mean():.0%} of {len(band)} right")


if __name__ == "__main__":
    main()
