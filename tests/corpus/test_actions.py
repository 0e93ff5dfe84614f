import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus.actions import read_actions, write_actions
from real_hpc.corpus.procedure import Track
from real_hpc.errors import InputError
from tests.corpus.strategies import grids

GOOD = "7\t1\twater\tMOVE\tcloud\tsoil\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("actions") / "actions.tsv"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_actions(path)


@given(
    grids(), grids(), st.sampled_from(["\n", "\r\n", "\r", "\t\t\r\n", "\n\n\t\t\n", "\tnote\n"])
)
def test_what_is_written_is_read_back_however_it_is_saved_and_ordered(path, one, other, ending):
    write_actions(path, {"1": one, "two": other})
    rows = path.read_text().splitlines()
    random.Random(0).shuffle(rows)
    assert read(path, "\ufeff" + ending.join(rows)) == {"1": one, "two": other}


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("7,2,water,NONE,soil,soil", "lacks a column"),
        ("id\tstep\tentity\taction\tbefore\tafter", "the step is 'step'"),
        ("7\t0\twater\tNONE\tsoil\tsoil", "from 1 to 500"),
        ("7\t999999999999\twater\tNONE\tsoil\tsoil", "from 1 to 500"),
        ("7\t2\twater\tmove\tsoil\tsea", "'move' is none of NONE"),
        ("7\t2\twater\tNONE\tsoil\tsea", "NONE needs the same location"),
        ("7\t2\twater\tCREATE\t?\tsea", "CREATE needs"),
        ("7\t2\twater\tCREATE\t-\t-", "CREATE needs"),
        ("7\t2\twater\tDESTROY\tsoil\t?", "DESTROY needs"),
        ("7\t2\twater\tMOVE\t-\tsea", "MOVE needs"),
        ("7\t2\twater\tMOVE\tsoil", "MOVE needs"),
        ("7\t2\tcaf\u00e9\tNONE\t?\t?", "Save the file as UTF-8"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(path, row, complaint):
    with pytest.raises(InputError, match=rf"actions\.tsv, line 3.*{complaint}"):
        read(path, f"{GOOD}\n{row}\n".encode("latin-1"))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("\n\t\n", "has no rows"),
        (GOOD.encode("utf-16"), "Save the file as UTF-8"),
        ("".join(f"7\t1\te{n}\tNONE\t?\t?\n" for n in range(201)), "the limit is 200"),
    ],
    ids=["empty", "utf-16", "huge"],
)
def test_a_bad_file_is_refused(path, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read(path, content)


def test_a_missing_row_is_unknown_and_the_later_of_two_wins(path):
    rows = ["7\t1\twater\tNONE\t?\t?\n", GOOD, "7\t3\twater\tDESTROY\tsea\t-\n"]
    track = Track(("MOVE", "NONE", "DESTROY"), ("cloud", "soil", "?", "-"))
    assert read(path, "".join(rows)) == {"7": {"water": track}}


def test_a_tab_in_a_place_cannot_shift_the_columns(path):
    write_actions(path, {"7": {"water": Track.from_locations(["-", "deep\t\nsea"])}})
    assert read_actions(path)["7"]["water"].locations == ("-", "deep sea")


CELLS = st.sampled_from(["", " ", "1", "2", "\u00b2", "-", "?", "NONE", "MOVE", "CREATE", "\0"])


@given(st.lists(st.lists(CELLS, max_size=7).map("\t".join), max_size=3).map("\n".join))
def test_any_rows_are_refused_or_give_whole_tracks(path, content):
    with suppress(InputError):
        for grid in read(path, content).values():
            assert all(len(t.locations) == len(t.actions) + 1 for t in grid.values())
