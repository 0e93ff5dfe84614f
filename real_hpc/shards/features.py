"""A frozen encoder's token vectors for the texts of one shard: one flat array, with offsets."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np

from real_hpc.errors import InputError
from real_hpc.workspace.publish import publishing
from real_hpc.workspace.records import check_version

FORMAT_VERSION = 1

# The texts that each file holds, in order.
FeaturePlan = Mapping[Path, Sequence[str]]


def write_features(
    path: Path, lengths: Sequence[int], width: int, vectors: Iterable[tuple[int, np.ndarray]]
) -> None:
    """`vectors` gives each text's index and its [length, width] array, in any order."""
    offsets = np.cumsum([0, *lengths])
    with publishing(path) as draft, h5py.File(draft, "w", locking=False) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        file["offsets"] = offsets
        flat = file.create_dataset("vectors", (offsets[-1], width), np.float16)
        for index, array in vectors:
            flat[offsets[index] : offsets[index + 1]] = array


class Features:
    """Looks a text's vectors up, opening each file when it is first needed."""

    def __init__(self, plan: FeaturePlan) -> None:
        self._places = {
            text: (path, index) for path, texts in plan.items() for index, text in enumerate(texts)
        }
        self._open: dict[Path, tuple[np.ndarray, h5py.Dataset]] = {}

    def __call__(self, text: str) -> np.ndarray:
        path, index = self._places[text]
        try:
            if path not in self._open:
                file = h5py.File(path, "r", locking=False)
                check_version(path, file.attrs["format_version"], FORMAT_VERSION)
                self._open[path] = file["offsets"][:], file["vectors"]
            offsets, vectors = self._open[path]
            return vectors[offsets[index] : offsets[index + 1]]
        except (OSError, KeyError, IndexError) as error:
            raise InputError(f"{path} is damaged. Delete it, and it is made again.") from error
