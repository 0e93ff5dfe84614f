"""How many gold participants the proposed entities cover. With --fit, learn the weights."""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from real_hpc.config.loading import load_config
from real_hpc.corpus.procedure import Procedure, aliases
from real_hpc.corpus.reading import read_procedures
from real_hpc.graph.annotation import Annotation
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.terms import terms, without_determiner
from real_hpc.stages.fetch import ensure_annotator
from real_hpc.stages.staging import models_folder, split_files
from real_hpc.tracking.proposal import find_candidates, propose_entities
from real_hpc.workspace.paths import Workspace

Annotated = list[tuple[Procedure, Annotation]]


def is_same(name: str, entity: str) -> bool:
    return any(terms(name) == terms(without_determiner(alias)) for alias in aliases(entity))


def has_same_last_word(name: str, entity: str) -> bool:
    return any(terms(name)[-1:] == terms(alias)[-1:] for alias in aliases(entity))


def measure(corpus: Annotated) -> None:
    gold = sum(len(procedure.entities) for procedure, _ in corpus)
    print(f"{len(corpus)} paragraphs, {gold} participants")
    for label, names_of in {
        "proposed": propose_entities,
        "every run of nouns": lambda p, tags: [c.name for c in find_candidates(p.text, tags)],
    }.items():
        pairs = [(p.entities, names_of(p, annotation)) for p, annotation in corpus]
        proposed = sum(len(names) for _, names in pairs)
        print(f"{label}: {proposed}, {proposed / len(corpus):.1f} per paragraph")
        for fits in (is_same, has_same_last_word):
            covered = sum(any(fits(n, e) for n in names) for own, names in pairs for e in own)
            right = sum(any(fits(n, e) for e in own) for own, names in pairs for n in names)
            print(
                f"  {fits.__name__}: covers {covered} ({covered / gold:.1%}); "
                f"{right / proposed:.1%} of them are participants"
            )


def fit(corpus: Annotated) -> None:
    rows = [
        (candidate.features, any(is_same(candidate.name, entity) for entity in procedure.entities))
        for procedure, annotation in corpus
        for candidate in find_candidates(procedure.text, annotation)
    ]
    names = sorted(set().union(*(features for features, _ in rows)))
    x = np.array([[name in features for name in names] for features, _ in rows], float)
    y = np.array([label for _, label in rows], float)

    def loss_and_gradient(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = x @ w
        return (np.logaddexp(0, z) - y * z).sum() + w @ w / 2, x.T @ (expit(z) - y) + w

    weights = minimize(loss_and_gradient, np.zeros(len(names)), jac=True).x
    for name, weight in zip(names, weights, strict=True):
        print(f'    "{name}": {weight:.2f},')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default="propara", help="whose corpus is fetched")
    parser.add_argument("--split", choices=["train", "dev"], default="dev")
    parser.add_argument("--fit", action="store_true", help="always on train")
    parser.add_argument("--workspace", type=Path, default=Path("workspace"))
    arguments = parser.parse_args()
    config, workspace = load_config(arguments.config), Workspace(arguments.workspace)
    path = split_files(config, workspace)["train" if arguments.fit else arguments.split]
    procedures = read_procedures(path, config.data.task)
    ensure_annotator(config.data.annotator, workspace)
    with closing(open_annotator(config.data.annotator, models_folder(workspace))) as annotator:
        annotations = annotator.annotate(procedure.sentences for procedure in procedures)
        corpus = list(zip(procedures, annotations, strict=True))
    (fit if arguments.fit else measure)(corpus)


if __name__ == "__main__":
    main()
