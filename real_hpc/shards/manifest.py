"""A finished folder of shards, and the manifest that lists them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from real_hpc.errors import InputError
from real_hpc.graph.graph import Example
from real_hpc.shards.shard import Shard, missing_shard
from real_hpc.workspace.records import read_record, write_record

MANIFEST = "manifest.json"


def write_manifest(folder: Path, fingerprint: str, shards: Sequence[Shard]) -> None:
    entries = [{"file": each.path.name, "split": each.split, "count": len(each)} for each in shards]
    write_record(folder / MANIFEST, {"fingerprint": fingerprint, "shards": entries})


class ShardSet:
    def __init__(self, folder: Path) -> None:
        path = folder / MANIFEST
        if not path.exists():
            raise InputError(f"{folder} holds no finished shards. Run `real-hpc preprocess` first.")
        manifest = read_record(path)
        self.folder = folder
        try:
            self.fingerprint: str = manifest["fingerprint"]
            self.shards = [Shard(folder / e["file"], e["split"]) for e in manifest["shards"]]
            self._counts = [entry["count"] for entry in manifest["shards"]]
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Delete it, and run again.") from error
        for shard in self.shards:
            if not shard.path.exists():
                raise missing_shard(shard.path)

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(shard.split for shard in self.shards))

    def split(self, name: str) -> Sequence[Example]:
        """Its examples in the order of the corpus; none if there is no such split."""
        pairs = zip(self.shards, self._counts, strict=True)
        chosen = [(shard, count) for shard, count in pairs if shard.split == name]
        for shard, count in chosen:
            if (shard.fingerprint, len(shard)) != (self.fingerprint, count):
                raise InputError(
                    f"The shard {shard.path} is not the one that {MANIFEST} lists. "
                    "Delete it, and run `real-hpc preprocess` again."
                )
        return _Joined([shard for shard, _ in chosen])


class _Joined(Sequence[Example]):
    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        self._starts = list(accumulate(map(len, shards), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        shard = bisect_right(self._starts, index) - 1
        return self._shards[shard][index - self._starts[shard]]

    def __iter__(self) -> Iterator[Example]:
        return chain.from_iterable(self._shards)
