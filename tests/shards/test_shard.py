import json
import pickle
import random

import h5py
import numpy as np
import pytest

from real_hpc.corpus.procedure import Procedure, Track
from real_hpc.errors import InputError
from real_hpc.graph.graph import Example, Graph
from real_hpc.shards.manifest import MANIFEST, ShardSet, write_manifest
from real_hpc.shards.packing import ARRAY_NAMES
from real_hpc.shards.shard import Shard, write_shard
from tests.graph.reading import contents

AWKWARD = 'Crème \U0001f36e "\\ \x00 \ud800 \u2028\r\n'


def example(size):
    """Arbitrary numbers, with no node or edge at all for size 0."""
    generator = np.random.default_rng(size)

    def numbers(*shape):
        return generator.integers(-1, 2**31, shape, np.int32)

    nodes, edges = 2 * size, 3 * size
    graph = Graph(
        numbers(nodes, 2),
        *(numbers(nodes) for _ in range(4)),
        numbers(edges, 2),
        numbers(edges),
        numbers(edges, 2),
        (AWKWARD,) * size,
    )
    tracks = (Track.from_locations(["-", AWKWARD]),) if size else None
    return Example(Procedure(str(size), (AWKWARD,), ("a",), tracks, "Why?", {"n": [size]}), graph)


def plain(examples):
    return [(each.procedure, contents(each.graph)) for each in examples]


EXAMPLES = [example(size) for size in (2, 0, 1, 3, 4)]


@pytest.fixture
def folder(tmp_path):
    parts = {"train-0": EXAMPLES[:2], "train-1": EXAMPLES[2:4], "dev-0": EXAMPLES[4:]}
    for name, examples in parts.items():
        write_shard(tmp_path / f"{name}.h5", examples, "print")
    shards = [Shard(tmp_path / f"{name}.h5", name.split("-")[0]) for name in parts]
    write_manifest(tmp_path, "print", shards)
    return tmp_path


@pytest.mark.parametrize("examples", [EXAMPLES, EXAMPLES[1:2], []], ids=["some", "bare", "none"])
def test_what_is_written_is_read_from_a_fixed_set_of_flat_arrays(tmp_path, examples):
    write_shard(tmp_path / "a.h5", examples, "print")
    assert plain(pickle.loads(pickle.dumps(Shard(tmp_path / "a.h5")))) == plain(examples)
    with h5py.File(tmp_path / "a.h5") as file:
        assert set(file) == set(ARRAY_NAMES)
        assert all(isinstance(each, h5py.Dataset) for each in file.values())


def test_a_split_is_one_sequence_across_its_shards(folder):
    shards = ShardSet(folder)
    train = shards.split("train")
    assert (shards.splits, len(train), len(shards.split("test"))) == (["train", "dev"], 4, 0)
    assert plain(train) == plain(train[index] for index in range(-4, 0)) == plain(EXAMPLES[:4])
    assert plain(train[3:0:-2]) == plain(EXAMPLES[3:0:-2])
    with pytest.raises(IndexError):
        train[4]


def test_only_the_shards_that_are_asked_for_are_read(folder):
    (folder / "train-0.h5").write_bytes(b"")
    assert plain(ShardSet(folder).split("dev")) == plain(EXAMPLES[4:])


def test_changing_an_example_leaves_the_shard_as_it_was(folder):
    shard = Shard(folder / "dev-0.h5")
    shard[0].graph.edges[:] = 0
    assert plain(shard[:]) == plain(EXAMPLES[4:])


def test_no_damage_to_a_shard_is_read_as_other_data(folder):
    path, generator = folder / "dev-0.h5", random.Random(0)
    whole, refusals = path.read_bytes(), 0
    damaged = [whole[:stop] for stop in (0, 8, len(whole) // 2, len(whole) - 1)]
    for at in generator.sample(range(len(whole)), 200):
        damaged.append(
            whole[:at] + bytes([whole[at] ^ 1 << generator.randrange(8)]) + whole[at + 1 :]
        )
    for content in damaged:
        path.write_bytes(content)
        try:
            assert plain(ShardSet(folder).split("dev")) == plain(EXAMPLES[4:])
        except InputError as error:
            assert f"{path} is damaged. Delete it" in str(error)
            refusals += 1
    assert refusals > 50


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "dev-0.h5").unlink(), r"dev-0\.h5 is missing.*preprocess"),
        (lambda folder: (folder / MANIFEST).unlink(), "no finished shards.*preprocess"),
        (lambda folder: (folder / MANIFEST).write_text("{"), "manifest.json is damaged"),
        (
            lambda folder: (folder / MANIFEST).write_text(json.dumps({"format_version": 1})),
            "manifest.json is damaged",
        ),
        (lambda folder: write_shard(folder / "dev-0.h5", EXAMPLES[4:], "other"), "not the one"),
        (lambda folder: write_shard(folder / "dev-0.h5", EXAMPLES, "print"), "not the one"),
    ],
)
def test_a_folder_that_differs_from_its_manifest_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        ShardSet(folder).split("dev")


def test_a_shard_of_another_version_is_refused(folder):
    with h5py.File(folder / "dev-0.h5", "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match=r"dev-0\.h5 has format version 99"):
        ShardSet(folder).split("dev")


def test_a_failed_write_leaves_the_older_shard_and_no_draft(folder, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(h5py.Group, "create_dataset", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_shard(folder / "dev-0.h5", EXAMPLES, "print")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
