"""One HDF5 file of examples. It has one writer, and is never opened for writing again."""

import socket
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py

from real_hpc.errors import InputError
from real_hpc.graph.graph import Example
from real_hpc.shards.packing import ARRAY_NAMES, Arrays, pack, unpack
from real_hpc.workspace.publish import publishing
from real_hpc.workspace.records import check_version

FORMAT_VERSION = 1


def write_shard(path: Path, examples: Iterable[Example], fingerprint: str) -> None:
    listed = list(examples)
    arrays = pack(listed)
    # HDF5's locks fail on NFS and Lustre. Its 1.10 layout adds checksums to the file's structure.
    with publishing(path) as draft, h5py.File(draft, "w", locking=False, libver="v110") as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array)
        file.attrs["format_version"] = FORMAT_VERSION
        file.attrs["count"] = len(listed)
        file.attrs["checksum"] = _checksum(arrays)
        # As bytes, because HDF5 keeps strings of varying length outside its checksums.
        for name, text in (("fingerprint", fingerprint), ("host", socket.gethostname())):
            file.attrs.create(name, text.encode(), dtype=h5py.string_dtype(length=255))


class Shard(Sequence[Example]):
    """Reads nothing until it is asked, and holds no open file, so it can be forked or pickled."""

    def __init__(self, path: Path, split: str = "") -> None:
        self.path = path
        self.split = split

    @property
    def fingerprint(self) -> str:
        return self._header["fingerprint"].decode()

    @property
    def host(self) -> str:
        """The machine that built it."""
        return self._header["host"].decode()

    def __len__(self) -> int:
        return int(self._header["count"])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return unpack(self._arrays, range(len(self))[index])

    def __iter__(self) -> Iterator[Example]:
        # A pass over many shards keeps none of them in memory.
        arrays = self._read_arrays()
        return (unpack(arrays, index) for index in range(len(self)))

    @cached_property
    def _header(self) -> dict[str, Any]:
        with self._opened() as file:
            check_version(self.path, file.attrs["format_version"], FORMAT_VERSION)
            return {key: file.attrs[key] for key in ("count", "checksum", "fingerprint", "host")}

    @cached_property
    def _arrays(self) -> Arrays:
        return self._read_arrays()

    def _read_arrays(self) -> Arrays:
        expected = self._header["checksum"]
        with self._opened() as file:
            arrays = {name: file[name][()] for name in ARRAY_NAMES}
            if _checksum(arrays) != expected:
                raise ValueError("wrong checksum")
        return arrays

    @contextmanager
    def _opened(self) -> Iterator[h5py.File]:
        try:
            with h5py.File(self.path, "r", locking=False) as file:
                yield file
        except FileNotFoundError:
            raise missing_shard(self.path) from None
        except PermissionError:
            raise
        except (OSError, KeyError, ValueError, RuntimeError) as error:
            raise InputError(
                f"The shard {self.path} is damaged. Delete it, and run `real-hpc preprocess` again."
            ) from error


def missing_shard(path: Path) -> InputError:
    return InputError(f"The shard {path} is missing. Run `real-hpc preprocess` again to build it.")


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name in ARRAY_NAMES:
        checksum = zlib.crc32(arrays[name].tobytes(), checksum)
    return checksum
