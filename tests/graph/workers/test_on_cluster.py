"""From a corpus through the real flair and AllenNLP to a trained model, on the real SLURM."""

import json

import pytest

from real_hpc.corpus.jsonl import write_procedures
from real_hpc.shards.manifest import MANIFEST, ShardSet
from real_hpc.stages.preprocess import summary
from real_hpc.workspace.paths import PACKAGE, Workspace
from real_hpc.workspace.records import read_record
from tests.cluster.slurm import cluster  # noqa: F401
from tests.graph.workers.lessons import PUDDLE, TAUGHT_FACTS, facts_of

pytestmark = [pytest.mark.slow, pytest.mark.cluster]


def test_array_tasks_annotate_a_corpus_that_trains_a_model(cluster, config_file, staged, tmp_path):  # noqa: F811
    workspace = Workspace(tmp_path / "workspace")
    site = tmp_path / "site.yaml"
    site.write_text("{partition: main, cpus_per_task: 1, memory: 3G}")

    # There is no network inside the cluster.
    def real_hpc(*arguments):
        return cluster.real_hpc(
            *arguments, "--workspace", workspace.root, env={"HF_HOME": str(staged)}
        )

    dev = tmp_path / "dev.jsonl"
    write_procedures(dev, [PUDDLE])
    data = [f"data.train={PACKAGE}/corpus/sample/train.jsonl", f"data.dev={dev}"]
    real_hpc(
        "run", config_file, *data, "data.shard_size=64", "--name=both", "--site", site, "--wait"
    )

    [manifest] = workspace.shards.glob(f"*/{MANIFEST}")
    shards, run = ShardSet(manifest.parent), workspace.run("both")
    tasks = [job["state"] for job in cluster.jobs() if "_" in job["id"]]
    assert tasks == ["COMPLETED"] * len(shards.shards) == ["COMPLETED"] * 2
    train = summary(shards)["train"]
    [example] = shards.split("dev")
    assert facts_of(example.graph) == TAUGHT_FACTS
    assert train["candidate_recall"] > 0.8
    assert train["mentions_with_action"] > 0.8
    assert read_record(run.provenance)["data"] == shards.fingerprint
    assert "f1" in read_record(run.scores)["dev"]["document"]

    real_hpc("predict", "--model", run.model, dev, "--output", tmp_path / "tracks.jsonl")
    [rain, _] = json.loads((tmp_path / "tracks.jsonl").read_text())["entities"]
    assert len(rain["locations"]) == len(PUDDLE.sentences) + 1
