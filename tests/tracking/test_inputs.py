import gzip
import io
import json
import string
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus import limits
from real_hpc.errors import InputError
from real_hpc.tracking.inputs import Rejects, read_inputs

TEXT = "Snow falls on a\nroof. It melts.\n\nPour the tea.\n"
SENTENCES = [("Snow falls on a roof.", "It melts."), ("Pour the tea.",)]
LINES = "".join(
    json.dumps({"id": f"text-{number}", "sentences": sentences}) + "\n"
    for number, sentences in enumerate(SENTENCES, 1)
)
CROWDED = {
    "id": 1,
    "text": "It goes up and comes down. " * 500,
    "entities": [*string.ascii_letters[:21]],
}


def write(folder, content, name="input"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def read_skipping(*paths):
    rejects = Rejects(io.BytesIO())
    procedures = list(read_inputs(paths, rejects=rejects))
    rejected = list(map(json.loads, rejects.file.getvalue().splitlines()))
    assert len(rejected) == rejects.count
    return procedures, rejected


@pytest.mark.parametrize("clean", [TEXT, LINES], ids=["text", "jsonl"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.rstrip(),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" * 9 + text.replace("\n\n", "\n \t\u00a0\n\n") + "\n\n",
        lambda text: text.replace("\n\n", "\n\n---\n\n").replace("\n{", "\n\ufeff{"),
        lambda text: gzip.compress(text[:20].encode()) + gzip.compress(text[20:].encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, clean, saved):
    procedures = list(read_inputs([write(tmp_path, saved(clean))]))
    assert [(each.id, each.sentences) for each in procedures] == [
        ("text-1", SENTENCES[0]),
        ("text-2", SENTENCES[1]),
    ]


def test_files_are_read_in_order_and_share_their_ids(tmp_path):
    text, record = write(tmp_path, TEXT), write(tmp_path, '{"id": 7, "text": "Go."}', "b.jsonl")
    ids = [each.id for each in read_inputs([text, record, text])]
    assert ids == ["text-1", "text-2", "7", "text-3", "text-4"]
    with pytest.raises(InputError, match=r"b\.jsonl, line 1 repeats the id '7'"):
        list(read_inputs([record, record]))


@pytest.mark.parametrize("text", ["[CLS] Water boils.", "{x} (a+)* boils.", "[1] Water boils."])
def test_text_may_start_like_json(tmp_path, text):
    [procedure] = read_inputs([write(tmp_path, text)])
    assert procedure.sentences == (text,)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("input", "My procedures\n" + LINES, "line 1 is not valid JSON"),
        ("input.txt", LINES + "{'id': 3}\n", "line 3 is not valid JSON"),
        ("input.JSONL", "Water boils.", "line 1 is not valid JSON"),
        ("input", json.dumps([{"id": 1, "text": "Go."}], indent=2), "one JSON object per line"),
        ("input", json.dumps([{"id": 1, "text": "Go."}]), "line 1 is not a JSON object"),
        ("input", b"Boil it.\nAdd the cr\xe8me.", "line 2 is not text in UTF-8"),
        ("input", LINES.encode("utf-16"), "line 1 is not text in UTF-8"),
        ("input", gzip.compress(LINES.encode())[:-12], "damaged gzip"),
        ("input.csv", "id,text\n1,Water boils.", "is a table"),
        ("input", " \n\n", "no procedure"),
        ("input", "Go.\n\n" + "Water boils.\n" * 9000, "line 3 starts a paragraph past the limit"),
        ("input", "Go. " * 501, "501 sentences, and the limit is 500"),
        ("input", json.dumps(CROWDED), "21 entities, and room for 20"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_input_names_its_cause(tmp_path, name, content, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        list(read_inputs([write(tmp_path, content, name)]))
    assert str(tmp_path / name) in str(refusal.value)


def test_a_missing_file_is_no_record_to_skip(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_skipping(tmp_path / "missing.jsonl")


def test_reading_goes_on_after_a_record_that_is_too_long(tmp_path):
    lines = write(tmp_path, "{" + "x" * (2 * limits.MAX_LINE_CHARACTERS + 9) + "\n" + LINES + "[]")
    text = write(tmp_path, "Water boils.\n" * 9000 + "\nGo.", "input.txt")
    procedures, rejected = read_skipping(lines)
    assert len(procedures) == 2
    assert [each["line"] for each in rejected] == [1, 4]
    procedures, rejected = read_skipping(text)
    assert ([each.sentences for each in procedures], len(rejected)) == ([("Go.",)], 1)


BAD_LINES = [b"{", b"7", b'{"id": "x"}', b'{"id": "y", "text": "\xff"}', b"[" * 5000, b"\0"]


@given(st.lists(st.sampled_from([b"", *BAD_LINES]) | st.integers(0, 5), min_size=1))
def test_every_line_is_either_read_or_rejected(tmp_path_factory, lines):
    lines = [0, *lines]
    content = (b'{"id": %d, "text": "Go."}' % x if isinstance(x, int) else x for x in lines)
    path = write(tmp_path_factory.getbasetemp(), b"\n".join(content), "mixed.jsonl")
    procedures, rejected = read_skipping(path)
    good = {x: lines.index(x) + 1 for x in lines if isinstance(x, int)}
    assert [each.id for each in procedures] == list(map(str, good))
    bad = [n for n, x in enumerate(lines, 1) if x != b"" and n not in good.values()]
    assert [each["line"] for each in rejected] == bad
    assert all(f"line {each['line']}" in each["reason"] for each in rejected)


def test_reading_takes_no_more_memory_for_more_records(tmp_path):
    peaks = []
    for count in (2500, 7500):
        path = write(tmp_path, "".join(f'{{"id": {n}, "text": "Go."}}\n' for n in range(count)))
        tracemalloc.start()
        assert sum(1 for _ in read_inputs([path])) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
