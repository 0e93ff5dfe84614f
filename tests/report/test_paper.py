import csv

import numpy as np
import pytest

from real_hpc.corpus.actions import write_actions
from real_hpc.corpus.jsonl import procedure_from_record, track_through
from real_hpc.corpus.reading import read_procedures
from real_hpc.graph.graph import Example, Graph, NodeKind
from real_hpc.report import slices
from real_hpc.report.paper import verdict
from real_hpc.report.rescoring import Paragraph, Rescorer
from real_hpc.shards.manifest import write_manifest
from real_hpc.shards.shard import Shard, write_shard
from real_hpc.stages.gather import gather
from real_hpc.workspace.paths import Workspace
from tests.report.support import NO_GRAPH, read_json, table, write_sweep


def with_verbs(procedure, steps):
    """With a graph that has only an action node for each of `steps`."""
    count = len(steps)
    graph = Graph(
        node_spans=np.zeros((count, 2), np.int32),
        node_kinds=np.full(count, NodeKind.ACTION, np.int32),
        node_steps=np.array(steps, np.int32),
        node_owners=np.full(count, -1, np.int32),
        node_matches=np.zeros(count, np.int32),
        edges=np.zeros((0, 2), np.int32),
        edge_kinds=np.zeros(0, np.int32),
        edge_roles=np.zeros((0, 2), np.int32),
        candidates=(),
    )
    return Example(procedure, graph)


@pytest.fixture(scope="module")
def report(shared, tmp_path_factory):
    """The paper's layout on ProPara, with only REAL and -Graph run."""
    workspace, data = Workspace(tmp_path_factory.mktemp("paper")), shared / "data" / "propara"
    splits = {s: read_procedures(data / f"grids.v1.{s}.json") for s in ("train", "dev", "test")}
    shards = [Shard(workspace.shards / "data" / f"{split}.h5", split) for split in splits]
    for shard in shards:
        write_shard(shard.path, [with_verbs(p, [0, 0, 0]) for p in splits[shard.split]], "data")
    write_manifest(workspace.shards / "data", "data", shards)
    variants = {"propara/REAL": ({}, 0.1), "propara/-Graph": (NO_GRAPH, 0.3)}
    options = {"plan": {"layout": "paper"}, "splits": splits, "preset": "propara-paper"}
    return gather([write_sweep(workspace.sweep("paper"), variants, **options)], workspace)


def test_table_1_counts_the_corpus(report):
    rows = table(report, "Table 1")
    assert [row[1:] for row in rows[2:4]] == [
        ["488", "488", "866", "not run"],
        ["391/43/54", "391/43/54", "693/86/87", "not run"],
    ]


def test_our_rows_stand_beside_the_papers_and_the_rest_is_marked(report):
    full, without = (v["test"]["f1"] for v in read_json(report / "report.json")["variants"])
    ours = f"{100 * full['mean']:.1f} \u00b1 {100 * full['sd']:.1f}"
    assert [row[3] for row in table(report, "Table 2")[-2:]] == ["70.5", ours]
    assert {row[6] for row in table(report, "Table 3")[2:]} == {"not run"}
    _, real, location, _, graph = table(report, "Table 4")
    assert (real[6], location[6], graph[3]) == (ours, "not run", "66.1 (-4.4)")
    assert graph[6].endswith(f"({100 * (without['mean'] - full['mean']):+.1f})")
    # Every paragraph has three verbs in its first sentence, so this slice is the whole split.
    multi_verb = table(report, "Table 5: slices of ProPara, by paragraphs")[2]
    assert float(multi_verb[7].split()[0]) == pytest.approx(100 * full["mean"], abs=0.11)
    assert multi_verb[-1] == "54"


def test_each_claim_gets_a_verdict(report):
    claims = {(c["on"], c["against"]): c for c in read_json(report / "report.json")["claims"]}
    assert claims["ProPara", "-Graph"]["claimed"] == 0.044
    assert claims["ProPara", "-Graph"]["verdict"] == "holds"
    assert claims["implicit pairs", "-Graph"]["test"]["difference"] > 0
    assert claims["Recipes", "-Graph"]["verdict"] == "not run"


def test_the_sample_passes_no_verdict_on_the_paper(hostile_report):
    claims = read_json(hostile_report / "report.json")["claims"]
    assert {claim["verdict"] for claim in claims} == {"other data", "not run"}


def test_verdicts():
    intervals = [(1, 5), (1, 3), (-1, 5), (-1, 3)]
    expected = ["holds", "a smaller gain", "undecided", "does not hold"]
    assert [verdict(4, *ends) for ends in intervals] == expected


def test_the_three_cases_show_both_models(report):
    for number, words in enumerate(["bone decays", "into trash truck", "a small image"], 1):
        rows = table(report, f"Case {number}")
        assert any(words in row[0] for row in rows) and "not run" not in str(rows)


def test_the_error_sample_is_a_hundred_errors_and_the_same_each_time(report):
    text = (report / "error-sample.csv").read_text()
    rows = list(csv.DictReader(text.splitlines()))
    assert len({(row["paragraph"], row["step"], row["entity"]) for row in rows}) == len(rows) == 100
    assert all(row["gold"] != row["predicted"] for row in rows)
    gather([report], Workspace(report.parent.parent))
    assert (report / "error-sample.csv").read_text() == text


def test_without_its_shards_the_rest_is_still_reported(hostile_report):
    assert "need its shards" in read_json(hostile_report / "report.json")["problems"][0]["problem"]
    rows = table(hostile_report, "Table 5: slices of ProPara, by pairs")
    assert rows[2][7] == "not run" != rows[4][7]


def test_what_the_slices_hold_and_how_pairs_are_counted(tmp_path):
    record = {
        "id": "p",
        "sentences": ["Bags fill, sag and tear.", "The can tips and rolls.", "It burns."],
        "entities": ["bag", "can"],
        "locations": [["can", "can", "truck", "-"], ["curb", "curb", "road", "road"]],
    }
    procedure = procedure_from_record(record, "")
    pairs = slices.implicit([procedure])
    assert pairs == {"p": [("bag", 1), ("bag", 2)]}
    example = with_verbs(procedure, [0, 0, 0, 1, 1, 2])
    assert slices.multi_verb([example]) == {"p": [("bag", 0), ("can", 0)]}
    grid = {**procedure.grid, "bag": track_through(["?", "can", "road", "road"], "propara")}
    write_actions(tmp_path / "p.tsv", {"p": grid})
    scored = Rescorer(None).score(tmp_path / "p.tsv", {"p": Paragraph(procedure)}, "propara", False)
    assert slices.by_pair(pairs, scored).tolist() == [[1, 1, 1, 2]]
    assert slices.by_pair(slices.multi_verb([example]), scored).tolist() == [[0, 1, 0, 0]]
