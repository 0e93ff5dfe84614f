"""Copy finished runs into docs/results/, and draw accuracy against cost from what lies there.

python benchmarks/publish.py PRESET RUN_FOLDER...

A run that changes the preset's `model` keys goes into a subfolder named for those changes.
"""

import csv
import shutil
import sys
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from matplotlib.markers import TICKLEFT, TICKRIGHT

from real_hpc.config.loading import differences, load_config, with_changes
from real_hpc.workspace.paths import RunFolder
from real_hpc.workspace.records import read_record
from real_hpc.workspace.runs import read_metrics

DOCS = Path(__file__).resolve().parent.parent / "docs"
# Encoder parameters in millions, passes per paragraph, and published F1. A pass for each entity and
# step is 36 for a ProPara paragraph. Decoders are not counted.
PUBLISHED = {"REAL": (110, 1, 70.5), "CGLI": (355, 36, 72.4), "MeeT": (335, 36, 73.1)}
# Parameters, and the side for the label and the seeds, since two presets share an encoder.
OURS = {"propara-paper": (110, 1), "propara": (341, -1), "propara-best": (341, 1)}


def publish(preset: str, run: RunFolder) -> None:
    config = load_config(str(run.config))
    seed = config.train.seed
    expected = load_config(preset)
    switched = {key: value for key, value in config.model if value != getattr(expected.model, key)}
    expected = with_changes(expected, {"train.seed": seed, "model": switched})
    if changed := differences(expected, config):
        sys.exit(f"{run.path} is not {preset}: {'; '.join(changed)}")
    variant = ",".join(f"{key}={value}".lower() for key, value in switched.items())
    folder = DOCS / "results" / preset / variant
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in {
        "test.tsv": run.predictions("test"),
        "config.yaml": run.config,
        "provenance.json": run.provenance,
        "scores.json": run.scores,
    }.items():
        shutil.copyfile(source, folder / f"seed-{seed}.{name}")
    with (folder / f"seed-{seed}.curve.csv").open("w", newline="") as file:
        columns = ["epoch", "step", "loss", "dev_f1"]
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(read_metrics(run, "epoch"))


def draw_costs() -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    beside = {"textcoords": "offset points", "va": "center"}
    for name, (parameters, passes, f1) in PUBLISHED.items():
        axes.plot(parameters * passes, f1, "s", color="#6b7480")
        axes.annotate(name, (parameters * passes, f1), (7, 0), **beside)
    for preset, (parameters, side) in OURS.items():
        files = (DOCS / "results" / preset).glob("*.scores.json")
        if seeds := [100 * read_record(path)["test"]["document"]["f1"] for path in files]:
            tick = TICKRIGHT if side > 0 else TICKLEFT
            axes.plot([parameters] * len(seeds), seeds, ls="", marker=tick, color="#1f5fa8")
            axes.plot(parameters, fmean(seeds), "o", color="#1f5fa8")
            label = {"color": "#1f5fa8", "ha": "left" if side > 0 else "right", **beside}
            axes.annotate(preset, (parameters, fmean(seeds)), (9 * side, 9), **label)
    axes.set(xscale="log", xlim=(70, 3e4), ylabel="ProPara test F1")
    axes.set_xlabel("Encoder work: million parameters times passes per paragraph")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "cost.png", dpi=130, metadata={"Software": None})


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        publish(sys.argv[1], RunFolder(Path(folder)))
    draw_costs()
