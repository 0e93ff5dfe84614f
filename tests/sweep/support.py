"""Helpers for the tests of sweeps."""

import json

import yaml

from real_hpc.config.loading import save_config
from real_hpc.workspace.records import write_record
from real_hpc.workspace.runs import write_outcome

REPORTS = [f"report.{ending}" for ending in ("html", "md", "json", "csv", "tex")]
# The sweep cannot tell that DeepSpeed will refuse this, so such a trial fails in training.
BROKEN = {"train.deepspeed": {"zero_optimization": {"no_such_option": 1}}}


def write_sweep(folder, name="trial", **document):
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump({"base": "sample"} | document, sort_keys=False))
    return path


def finish(trial, dev, test=None):
    """Leave the records of a finished run, for tests of what is decided from them."""
    save_config(trial.config, trial.run.config)
    scores = {"dev": dev} | ({} if test is None else {"test": test})
    write_record(trial.run.scores, {split: {"document": {"f1": f}} for split, f in scores.items()})
    write_outcome(trial.run, "done")
    trial.run.model.mkdir(exist_ok=True)


def read_json(path):
    return json.loads(path.read_text())


def planned(folder):
    return {run["name"]: run for run in read_json(folder / "plan.json")["runs"]}


def write_site(folder, **settings):
    path = folder / "site.yaml"
    path.write_text(
        yaml.safe_dump({"partition": "main", "cpus_per_task": 1, "memory": "1G"} | settings)
    )
    return path


def attempts(folder):
    """How often each run of a sweep has been trained."""
    records = folder.glob("runs/*/provenance.json")
    return {path.parent.name: len(read_json(path)["attempts"]) for path in records}


def by_name(status_output):
    return {status["name"]: status for status in json.loads(status_output)["statuses"]}


def tiny_overrides(tiny):
    """What turns a shipped sweep into one on the sample, with the tiny encoder."""
    encoder = f"encoder.name={tiny.parent / 'encoder'}"
    return ["data=sample", encoder, "model.width=16", "train.epochs=2", "train.device=cpu"]
