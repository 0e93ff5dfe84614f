"""The peak memory of `real-hpc predict` on a corpus, and on one ten times its size."""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from copies import write_copies


def peak_megabytes(model: Path, count: int) -> float:
    with TemporaryDirectory() as folder:
        corpus = write_copies(Path(folder, "corpus.jsonl"), count)
        predict = ["predict", "--model", model, corpus, "--output", Path(folder, "tracks.jsonl")]
        command = [sys.executable, "-m", "real_hpc", *map(str, predict)]
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit("predict failed.")
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--procedures", type=int, default=1000, help="in the smaller corpus")
    arguments = parser.parse_args()
    for count in (arguments.procedures, 10 * arguments.procedures):
        print(f"{count:,} procedures: {peak_megabytes(arguments.model, count):,.0f} MB")


if __name__ == "__main__":
    main()
