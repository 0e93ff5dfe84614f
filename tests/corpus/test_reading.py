import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus.jsonl import write_procedures
from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.corpus.reading import read_procedures
from real_hpc.errors import InputError
from tests.corpus.strategies import JSON, procedures

SENTENCES, PLACES = ["Pour water into the kettle.", "It boils away."], ["?", "kettle", "-"]
TEA = {"id": "tea", "sentences": SENTENCES, "entities": ["water"], "locations": [PLACES]}
GRID = {
    "para_id": "tea",
    "sentence_texts": SENTENCES,
    "participants": ["water"],
    "states": [PLACES],
}
RECIPE = {
    "id": "tea",
    "entity": "water",
    "sentence_list": [{"sentence": sentence} for sentence in SENTENCES],
    "gold_state_seq": ["E", "E"],
    "gold_loc_seq": PLACES,
}
EXPECTED = Procedure("tea", tuple(SENTENCES), ("water",), (Track.from_locations(PLACES),))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("corpus") / "corpus.jsonl"


def read(path, *records, task="propara"):
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("\ufeff" + "\r\n\r\n".join(lines), newline="")
    return read_procedures(path, task)


def write_folder(folder, sentences):
    (folder / "sentences.tsv").write_text(sentences)
    (folder / "answers.tsv").write_text(
        "tea\t1\twater\tMOVE\t?\tkettle\ntea\t2\twater\tDESTROY\tkettle\t-\n"
    )
    return folder


@pytest.mark.parametrize("record", [TEA, GRID, [RECIPE], {k.title(): v for k, v in TEA.items()}])
def test_every_json_form_gives_the_same_procedure(path, record):
    assert read(path, record) == [EXPECTED]


def test_so_do_the_two_tables(tmp_path):
    rows = f"\ufefftea\t2\t{SENTENCES[1]}\t\r\n\r\ntea\t1\t{SENTENCES[0]}"
    assert read_procedures(write_folder(tmp_path, rows)) == [EXPECTED]


def test_text_is_split_and_other_fields_are_kept(path):
    (procedure,) = read(path, {"id": 7, "text": " ".join(SENTENCES), "author": "A"})
    assert (procedure.id, procedure.sentences) == ("7", EXPECTED.sentences)
    assert (procedure.tracks, procedure.other_fields["author"]) == (None, "A")


@pytest.mark.parametrize("again", ["Caf\u00e9", "caf\u00e9.", "cafe\u0301"])
def test_another_spelling_of_the_same_place_is_no_move(path, again):
    (procedure,) = read(path, TEA | {"locations": [["?", "caf\u00e9", again]]})
    assert procedure.tracks == (Track(("MOVE", "NONE"), ("?", "caf\u00e9", "caf\u00e9")),)


def test_recipes_keeps_its_states(path):
    salt = RECIPE | {"entity": "salt", "gold_state_seq": ["O", "E"], "gold_loc_seq": ["-"] * 3}
    (procedure,) = read(path, [RECIPE, salt], task="recipes")
    assert [track.actions for track in procedure.tracks] == [("E", "E"), ("O", "E")]
    write_procedures(path, [procedure])
    assert read_procedures(path, "recipes") == [procedure]


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (TEA, "repeats the id 'tea'"),
        ('{"id": "x",', "not valid JSON"),
        ("[" * 100_000, "nested past the limit"),
        ("3", "not a JSON object"),
        (TEA | {"id": None}, "needs an `id`"),
        (TEA | {"sentences": []}, "needs `sentences` or `text`"),
        (TEA | {"sentences": "One."}, "`sentences` must be a list"),
        (TEA | {"sentences": ["a"] * 501}, "the limit is 500"),
        (TEA | {"entities": ["\ud800"]}, "not text in UTF-8"),
        (TEA | {"locations": [PLACES[1:]]}, "has 2 locations for 2 sentences. Give 3"),
        (TEA | {"locations": [["?", "", "-"]]}, "`locations` of 'water' holds ''"),
        (TEA | {"locations": PLACES}, "one list for each of the 1 `entities`"),
        (TEA | {"entities": ["a", "a"], "locations": [PLACES] * 2}, "two tracks for 'a'"),
        (TEA | {"actions": [["NONE", "DESTROY"]]}, "step 1: NONE needs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_record_is_named_by_file_and_line(path, second, complaint):
    with pytest.raises(InputError, match=rf"corpus\.jsonl, line 3.*{complaint}"):
        read(path, TEA, second)


@pytest.mark.parametrize(
    ("records", "complaint"),
    [
        ([], "holds no procedure"),
        ([GRID | {"states": []}], "line 1 is no ProPara grid"),
        ([[TEA]], "item 1 is no Recipes instance.*JSON Lines"),
        ([[RECIPE, RECIPE | {"sentence_list": []}]], "item 2: recipe tea had other sentences"),
    ],
)
def test_a_bad_published_form_is_refused(path, records, complaint):
    with pytest.raises(InputError, match=complaint):
        read(path, *records)


@pytest.mark.parametrize(
    ("sentences", "complaint"),
    [
        ("tea\t2\tb\n", "lacks step 1"),
        ("tea\t1\ta\n", "has 3 locations for 1 sentences"),
        ("tea\t1\ta\ntea\t1\tb\n", "line 2: paragraph tea already has a step 1"),
        ("coffee\t1\ta\n", "in only one of"),
    ],
)
def test_tables_that_disagree_are_refused(tmp_path, sentences, complaint):
    with pytest.raises(InputError, match=complaint):
        read_procedures(write_folder(tmp_path, sentences))


@given(procedures())
def test_what_is_written_is_read_back(path, procedure):
    write_procedures(path, [procedure])
    assert read_procedures(path) == [procedure]


@pytest.mark.parametrize("form", [TEA | {"actions": None}, GRID, RECIPE])
@given(data=st.data())
def test_any_value_under_any_key_is_refused_or_gives_whole_tracks(path, form, data):
    record = form | {data.draw(st.sampled_from(list(form))): data.draw(JSON)}
    with suppress(InputError):
        (procedure,) = read(path, [record] if form is RECIPE else record, task="recipes")
        for track in procedure.tracks or ():
            assert len(track.locations) - 1 == len(track.actions) == len(procedure.sentences)


def test_proparas_two_forms_agree(shared):
    data, differing = shared / "data" / "propara", set()
    for split, count in {"train": 391, "dev": 43, "test": 54}.items():
        grids = read_procedures(data / f"grids.v1.{split}.json")
        tables = {procedure.id: procedure for procedure in read_procedures(data / split)}
        assert len(grids) == len(tables) == count
        assert all(procedure.prompt for procedure in grids)
        differing |= {p.id for p in grids if p.grid != tables[p.id].grid}
    # These list a participant twice, and the tables mix its two tracks.
    assert differing <= {"263", "893", "901", "1151"}


def test_recipes_has_its_published_size(shared):
    recipes = read_procedures(shared / "data" / "recipes" / "dev.json", "recipes")
    assert (len(recipes), sum(len(recipe.entities) for recipe in recipes)) == (86, 756)
