"""Finished run folders without training: gold tracks with seeded errors stand in for a model."""

import json
import random

from real_hpc.config.loading import load_config, save_config, with_changes
from real_hpc.corpus.actions import write_actions
from real_hpc.corpus.jsonl import track_through, write_procedures
from real_hpc.corpus.reading import read_procedures
from real_hpc.scoring.official import evaluate
from real_hpc.workspace.paths import PACKAGE, RunFolder
from real_hpc.workspace.records import write_record
from real_hpc.workspace.runs import write_outcome

SAMPLE = {
    split: read_procedures(PACKAGE / "corpus" / "sample" / f"{split}.jsonl")
    for split in ("train", "dev", "test")
}
ATTEMPT = {"seconds": 61, "code": "c0de", "hardware": "a CPU", "ranks": 1, "precision": "fp32"}
NO_GRAPH = {"model.graph_for_state": False, "model.graph_for_location": False}
HOSTILE = "=<img src=x onerror=alert(1)></script>$x^_&%#{\\input|[*\u00e9\u6c34"


def damaged(procedures, noise, seed, task="propara"):
    generator = random.Random(seed)

    def spoil(track, procedure):
        places = list(track.locations)
        for step in range(len(places)):
            if generator.random() < noise:
                others = ["?", "-", places[step - 1], procedure.text.split()[-1]]
                places[step] = generator.choice(others)
        return track if tuple(places) == track.locations else track_through(places, task)

    return {p.id: {name: spoil(track, p) for name, track in p.grid.items()} for p in procedures}


def write_run(path, changes=(), noise=0.2, splits=SAMPLE, preset="sample", data="data"):
    run, config = RunFolder(path), with_changes(load_config(preset), dict(changes))
    save_config(config, run.config)
    write_record(run.provenance, {"data": data, "encoder": "encoder", "attempts": [ATTEMPT]})
    scores = {"epoch": 3}
    for split in config.scored_splits:
        procedures = splits[split]
        if config.fold:
            procedures = (splits["train"] + splits["dev"])[config.fold.index :: config.fold.count]
        predicted = damaged(procedures, noise, f"{path.name} {split}", config.data.task)
        write_actions(run.predictions(split), predicted)
        write_procedures(run.answers(split), procedures)
        scores[split] = evaluate(run.predictions(split), run.answers(split))
    f1 = next(iter(scores["dev"].values()))["f1"]
    epochs = [{"kind": "epoch", "epoch": n, "loss": 1 / n, "dev_f1": f1 * n / 3} for n in (1, 2, 3)]
    run.metrics.write_text("".join(json.dumps(epoch) + "\n" for epoch in epochs))
    write_record(run.scores, scores)
    write_outcome(run, "done")
    return run


def write_sweep(path, variants, seeds=(1, 2), folds=None, plan=(), entry=(), **options):
    """`variants` gives each name its changes to the config, and its share of wrong places."""
    runs = []
    for number, (variant, (changes, noise)) in enumerate(variants.items()):
        for seed in seeds:
            for fold in range(folds) if folds else [None]:
                name = f"v{number}-seed-{seed}" + (f"-fold-{fold}" if folds else "")
                own = {"train.seed": seed, "fold": folds and {"index": fold, "count": folds}}
                write_run(path / "runs" / name, changes | own, noise, **options)
                runs.append({"name": name, "variant": variant, "settings": changes, **dict(entry)})
    write_record(path / "plan.json", {"runs": runs, **dict(plan)})
    return path


def read_json(path):
    return json.loads(path.read_text())


def table(folder, title):
    """The rows of one of report.md's tables, headings first."""
    section = (folder / "report.md").read_text().partition(f"## {title}")[2].split("\n\n")[1]
    headings, _, *rows = (line[2:-2].split(" | ") for line in section.splitlines())
    return [headings, *rows]
