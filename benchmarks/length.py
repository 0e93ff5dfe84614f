"""CPU time for longer and longer procedures, with the same entities and places."""

import argparse
from pathlib import Path
from statistics import median
from time import process_time

import real_hpc

SENTENCES = [
    "Water in the ocean is warmed by the sun.",
    "Some of the water turns into vapor.",
    "The vapor rises into the sky, where it cools.",
    "It forms droplets in a cloud.",
    "The wind pushes the cloud over a mountain.",
    "The droplets fall on the ground as rain.",
    "A river carries the rain back to the ocean.",
]
ENTITIES = ["water", "vapor", "droplets", "rain"]
ROUNDS = 3


def seconds_each(tracker: real_hpc.Tracker, repeats: int) -> float:
    """Short procedures are batched, so that they are timed at their fastest."""
    records = [{"sentences": SENTENCES * repeats, "entities": ENTITIES}] * max(1, 10 // repeats)
    started = process_time()
    list(tracker.track_all(records))
    return (process_time() - started) / len(records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    with real_hpc.load(parser.parse_args().model) as tracker:
        seconds_each(tracker, 1)
        rounds = [{n: seconds_each(tracker, n) for n in (1, 10, 70)} for _ in range(ROUNDS)]
    for repeats in rounds[0]:
        seconds = median(each[repeats] for each in rounds)
        ratio = median(each[repeats] / each[1] for each in rounds)
        print(f"{repeats * len(SENTENCES)} sentences: {seconds:.3f} s, {ratio:.1f} times as long")


if __name__ == "__main__":
    main()
