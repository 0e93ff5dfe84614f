import json
from functools import partial

import pytest
import torch
from typer.testing import CliRunner

from real_hpc.bench import inference, measure, timing
from real_hpc.bench.floors import BareEncoder
from real_hpc.bench.printing import as_text
from real_hpc.bench.subset import spread_evenly
from real_hpc.bench.training import questions
from real_hpc.cli import app
from real_hpc.config.loading import load_config
from real_hpc.corpus.procedure import Procedure
from real_hpc.model.encoder import open_tokenizer
from real_hpc.workspace.paths import Workspace

RATIOS = {
    "train": "train_over_encoder",
    "preprocess": "preprocess_over_tagger",
    "predict": "predict_over_floor",
}


@pytest.fixture
def bench(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(measure, "PARAGRAPHS", dict.fromkeys(RATIOS, 8))
    threads = torch.get_num_threads()

    def run(*overrides, threads):
        torch.set_num_threads(threads)
        options = ["--json", "--rounds", "2", "--workspace", str(tmp_path)]
        arguments = ["bench", str(tiny), *overrides, *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert list(tmp_path.iterdir()) == []
        return json.loads(result.stdout)

    yield run
    torch.set_num_threads(threads)


def test_it_reports_the_three_ratios_and_two_ranks(bench):
    record = bench(threads=2)
    for stage, key in RATIOS.items():
        ratio = record[stage]["ratio"]
        assert 0 < ratio["min"] <= record[key] == ratio["median"] <= ratio["max"]
        assert record[stage]["paragraphs"] == 8 * (1 if stage == "train" else inference.TURNS)
        assert 100 < record[stage]["peak_megabytes"] < 100_000
        assert f"{record[key]:.2f} (" in as_text(record).partition(key)[2].splitlines()[0]
    assert record["train"]["speedup_of_two_ranks"]["min"] > 0
    assert record["train"]["speedup_over_baseline"]["min"] > 0
    assert torch.get_num_threads() == 2


def test_a_frozen_encoder_on_one_core_is_measured_too(bench):
    record = bench("encoder.frozen=true", threads=1)
    assert record["train_over_encoder"] > 0
    assert record["train"]["speedup_of_two_ranks"] is None
    assert "needs two cores" in as_text(record)


def test_the_sides_take_turns_and_each_is_charged_its_own_time(monkeypatch):
    done = []
    monkeypatch.setattr(timing, "perf_counter", lambda: sum(done))
    pairs = [(partial(done.append, a), partial(done.append, b)) for a, b in [(4, 1), (5, 2)]]
    figures = timing.side_by_side(pairs, paragraphs=18, rounds=2)
    assert done == [4, 1, 2, 5, 1, 4, 5, 2]
    assert figures["ratio"] == {"median": 3, "min": 3, "max": 3}
    assert figures["paragraphs_per_second"] == 2


@pytest.mark.parametrize("has_dropout", [True, False])
def test_the_floor_trains_every_weight_with_our_dropout(tiny, tmp_path, has_dropout):
    config = load_config(str(tiny), [f"train.encoder_dropout={has_dropout}"])
    tokenizer = open_tokenizer(tiny.parent / "encoder", config.encoder)
    floor = BareEncoder(config, Workspace(tmp_path))
    before = [weights.clone() for weights in floor.transformer.parameters()]
    floor.learn(tokenizer.windows(tokenizer.tokenize(["Water boils."])))
    assert not any(map(torch.equal, before, floor.transformer.parameters()))
    assert floor.transformer.training == has_dropout


def test_a_subset_spans_the_sizes():
    assert spread_evenly([9, 1, 8, 2, 7, 3, 6, 4, 5], 3, int) == [8, 2, 5]
    assert spread_evenly([2, 1], 5, int) == [2, 1]


def test_the_baseline_reads_the_text_for_each_entity_and_step():
    asked = questions(Procedure("a", ("Ice melts.", "It boils."), ("ice", "water; liquid")))
    assert asked == [
        f"Where is {name}? Ice melts. It boils." for name in ("ice", "ice", "water", "water")
    ]
