import cProfile
import gc
import json
import pstats
import shutil
import subprocess
import sys
from itertools import count, cycle, islice

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import real_hpc
from real_hpc.config.loading import load_config
from real_hpc.corpus.actions import row_problem, rows_of
from real_hpc.corpus.procedure import Track
from real_hpc.graph.terms import terms
from real_hpc.tracking import tracker as tracker_module
from real_hpc.tracking.outputs import encoded
from real_hpc.workspace.paths import PACKAGE
from tests.tracking.untrained import KNOWN_PLACES, model, write_untrained_model  # noqa: F401

SAMPLE = list(map(json.loads, (PACKAGE / "corpus/sample/dev.jsonl").read_text().splitlines()))
AWKWARD = [
    *("water", "Pour", "the", "into", "kettle", "it", "boils.", "crème brûlée", "e\u0301", "🧊"),
    *("👩\u200d🔬", "水", "İß", "[SEP]", "[CLS]", "</s>", "[PAD]", "(a+)*", "\\1", "[", "$^", "?"),
    *("-", ";x", "1.", '"', "[/red]", "\u00a0", "\t", "\n", "\r\n", "\u2028", "\x85", "\u200b"),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), min_size=1, max_size=12).map(
    lambda words: " ".join(words).replace("\0", "")
)
phrases = texts.filter(lambda text: text.replace(";", "").strip())
records = st.fixed_dictionaries(
    {"sentences": st.lists(phrases, min_size=1, max_size=6)},
    optional={"entities": st.lists(phrases | st.just("water"), max_size=3)},
) | st.fixed_dictionaries({"text": texts.map(lambda text: f"{text} water")})


@pytest.fixture(scope="module")
def tracker(model):  # noqa: F811
    with real_hpc.load(model) as opened:
        yield opened


@pytest.fixture(scope="module", params=["propara-paper", "propara", "recipes-paper", "recipes"])
def any_tracker(request, tiny, tmp_path_factory):
    """With a preset's heads and decoding."""
    preset = load_config(request.param)
    keys = preset.model.model_dump() | {"width": 16}
    overrides = [f"model.{key}={value}" for key, value in keys.items()]
    folder = tmp_path_factory.mktemp("untrained") / "model"
    write_untrained_model(tiny, folder, f"data.task={preset.data.task}", *overrides)
    with real_hpc.load(folder) as opened:
        yield opened


def letters(text):
    """A place's name is in the singular, and has no invisible characters."""
    return "".join(filter(str.isalnum, terms(text)))


def assert_legal(result, task="propara"):
    steps = len(result.sentences)
    for entity in result.entities:
        assert len(entity.actions) == len(entity.action_confidence) == steps
        assert len(entity.locations) == len(entity.location_confidence) == steps + 1
        rows = rows_of(Track(entity.actions, entity.locations))
        assert [row_problem(row, task) for row in rows] == [None] * steps
        assert all(0 <= p <= 1 for p in entity.action_confidence + entity.location_confidence)
        for place, offsets in zip(entity.locations, entity.location_offsets, strict=True):
            if place not in KNOWN_PLACES:
                assert (offsets is None) == (place in ("-", "?"))
            if offsets:
                assert letters(result.text[slice(*offsets)]) == letters(place)
    [line] = encoded(result, "jsonl").decode().splitlines()
    assert json.loads(line) == result.to_dict()
    rows = encoded(result, "tsv").split(b"\n")[:-1]
    assert [row.count(b"\t") for row in rows] == [5] * steps * len(result.entities)


# Shrinking a failure would run the model for minutes.
@settings(max_examples=30, phases=[Phase.generate])
@given(records)
def test_every_track_is_legal(any_tracker, record):
    assert_legal(any_tracker.track(record), any_tracker._model.task)


def test_one_word_and_ninety_sentences_are_ordinary(any_tracker):
    sentences = [sentence for record in SAMPLE * 3 for sentence in record["sentences"]][:90]
    word, nothing, long = any_tracker.track_all(
        [{"text": "Boil", "entities": ["water"]}, "Quickly", sentences]
    )
    assert [len(each.entities[0].actions) for each in (word, long)] == [1, 90]
    assert nothing.entities == []
    for result in (word, nothing, long):
        assert_legal(result, any_tracker._model.task)


def test_batches_labels_and_a_new_annotator_change_nothing(tracker, monkeypatch):
    alone = [tracker.track(each["sentences"], each["entities"]) for each in SAMPLE]
    actions = {action for result in alone for each in result.entities for action in each.actions}
    assert actions == {"NONE", "CREATE", "MOVE", "DESTROY"}
    monkeypatch.setattr(tracker_module, "CHUNK_PROCEDURES", 5)
    monkeypatch.setattr(tracker_module, "MOST_DISTINCT_WORDS", 10)
    first_annotator = tracker._annotator
    together = list(tracker.track_all(SAMPLE))
    assert tracker._annotator is not first_annotator
    assert [each.id for each in together] == [each["id"] for each in SAMPLE]
    for one, other in zip(alone, together, strict=True):
        for a, b in zip(one.entities, other.entities, strict=True):
            assert (a.name, a.actions, a.locations) == (b.name, b.actions, b.locations)
            assert a.location_confidence == pytest.approx(b.location_confidence, abs=1e-3)


def test_an_endless_input_streams(tracker, monkeypatch):
    monkeypatch.setattr(tracker_module, "CHUNK_PROCEDURES", 4)
    numbers = count()
    results = tracker.track_all(f"Water fills jar {n}." for n in numbers)
    assert [each.id for each in islice(results, 5)] == [1, 2, 3, 4, 5]
    assert next(numbers) == 8


def test_ten_times_the_length_is_about_ten_times_the_work(any_tracker):
    """In Python's calls and torch's arithmetic, which unlike seconds are the same on every run."""
    from torch.utils.flop_counter import FlopCounterMode

    def work(repeats):
        record = (SAMPLE[1]["sentences"] * repeats, SAMPLE[1]["entities"])
        with FlopCounterMode(display=False) as arithmetic:
            any_tracker.track(*record)
        with cProfile.Profile() as profile:
            any_tracker.track(*record)
        return pstats.Stats(profile).total_calls, arithmetic.get_total_flops()

    for short, long in zip(work(4), work(40), strict=True):
        assert 2 * short < long < 15 * short


def test_results_that_were_taken_hold_no_memory(tracker, monkeypatch):
    monkeypatch.setattr(tracker_module, "CHUNK_PROCEDURES", 10)
    results, objects = tracker.track_all(cycle(SAMPLE[:2])), []
    for more in (10, 90):
        assert sum(1 for _ in islice(results, more)) == more
        gc.collect()
        objects.append(len(gc.get_objects()))
    assert objects[1] - objects[0] < 45


def test_fields_come_back_and_offsets_count_in_the_given_text(tracker):
    text = "\n".join(f"{n}.   {s}" for n, s in enumerate(SAMPLE[1]["sentences"], 1))
    record = {"id": 7, "text": text, "prompt": "How?", "tags": {"a": [1, "\ud800"]}}
    result = tracker.track(record, SAMPLE[1]["entities"])
    assert result.to_dict().items() >= record.items()
    assert (result.text, result.sentences) == (text, SAMPLE[1]["sentences"])
    assert any(offsets for each in result.entities for offsets in each.location_offsets)
    assert_legal(result)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Water flows into the lake. The water turns into water vapor after an hour.",
            ["water", "water vapor"],
        ),
        ("Put the eggs in a bowl. Add the flour. Mix each egg with the flour.", ["eggs", "flour"]),
        ("It is in the garden.", ["garden"]),
    ],
)
def test_what_changes_is_proposed_and_where_it_goes_is_not(tracker, text, names):
    assert [entity.name for entity in tracker.track(text).entities] == names


def test_proposals_keep_within_the_limit(tracker, monkeypatch):
    text = "Water flows into the lake. The water turns into water vapor."
    assert len(tracker.track(text).entities) == 2
    monkeypatch.setattr("real_hpc.corpus.limits.MAX_COMBINATIONS", 2 * 11)
    assert len(tracker.track(text).entities) == 1


def test_mistakes_are_input_errors(tracker):
    with pytest.raises(real_hpc.InputError, match="`entities` must be a list"):
        tracker.track("Water boils.", "water")
    with pytest.raises(real_hpc.InputError, match="Procedure 2 is a NoneType"):
        list(tracker.track_all(["Water boils.", None]))
    with pytest.raises(real_hpc.InputError, match="use track"):
        tracker.track_all("Water boils.")


def test_a_model_that_names_a_worker_says_what_to_run(model, tmp_path):  # noqa: F811
    record = shutil.copytree(model, tmp_path / "model") / "model.json"
    settings = json.loads(record.read_text())
    (tmp_path / "tagger.pt").touch()
    settings["annotator"] |= {"tagger": "flair", "flair_model": str(tmp_path / "tagger.pt")}
    record.write_text(json.dumps(settings))
    with pytest.raises(real_hpc.InputError, match=r"real-hpc fetch .*annotator\.tagger=flair"):
        real_hpc.load(record.parent, workspace=tmp_path)


def test_importing_is_light_and_inference_needs_no_training_library(model, tmp_path):  # noqa: F811
    program = f"""
import sys, real_hpc
assert not {{"numpy", "pydantic", "torch"}} & set(sys.modules)
assert all(getattr(real_hpc, name) for name in real_hpc.__all__) and "torch" not in sys.modules
assert real_hpc.load({str(model)!r}).track("Water boils.", ["water"]).entities
from real_hpc.cli import app
app(["predict", "--model", {str(model)!r}, "-"], standalone_mode=False)
assert not {{"deepspeed", "ray", "submitit"}} & set(sys.modules)
"""
    command = [sys.executable, "-c", program]
    ran = subprocess.run(command, input=b"Ice melts.", capture_output=True, cwd=tmp_path)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert json.loads(ran.stdout)["sentences"] == ["Ice melts."]
