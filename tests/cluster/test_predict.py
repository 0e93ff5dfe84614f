import json
import re

import pytest

import real_hpc
from real_hpc.workspace.paths import PACKAGE
from tests.cluster.slurm import cluster, wait_for  # noqa: F401
from tests.tracking.untrained import model  # noqa: F401

pytestmark = pytest.mark.cluster

DEV = PACKAGE / "corpus/sample/dev.jsonl"


def test_after_a_killed_task_each_comes_out_once_and_in_order(cluster, model, tmp_path):  # noqa: F811
    output, where = tmp_path / "the tracks.jsonl", ("--workspace", tmp_path / "workspace")
    output.write_text("earlier")
    options = ("--output", output, "--site", "cpu", "--part-size", 5, *where)
    predict = ("predict", "--model", model, DEV, *options)

    def status():
        [only] = json.loads(cluster.real_hpc("status", "--json", *where).stdout)["statuses"]
        return only["state"], only["progress"]

    submitted = cluster.real_hpc(*predict).stdout
    first = re.search(r"Job (\d+): predict, 2 tasks", submitted)[1] + "_0"
    wait_for(lambda: cluster.job(first)["state"] == "RUNNING", "the first task to start")
    cluster.run("scancel", "--signal=KILL", first)
    cluster.drain()
    assert status()[0] in ("failed", "cancelled")
    assert status()[1] == "1 of 2 parts"
    assert output.read_text() == "earlier"

    assert re.match(r"Job \d+: predict\n", cluster.real_hpc(*predict, "--wait").stdout)
    assert status() == ("done", "8 procedures")
    with real_hpc.load(model) as tracker:
        here = list(tracker.track_all(map(json.loads, DEV.read_text().splitlines())))
    there = list(map(json.loads, output.read_text().splitlines()))
    assert [each["id"] for each in there] == [each.id for each in here]
    assert [entity["locations"] for each in there for entity in each["entities"]] == [
        entity.locations for each in here for entity in each.entities
    ]

    again = cluster.real_hpc(*predict)
    assert (again.stdout, "8 already tracked" in again.stderr) == ("", True)
