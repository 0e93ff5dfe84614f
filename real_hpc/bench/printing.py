"""The benchmark's record for people, laid out like the table in docs/speed.md."""

from collections.abc import Mapping

from real_hpc.workspace.records import Record

_KEYS = {
    "train": "train_over_encoder",
    "preprocess": "preprocess_over_tagger",
    "predict": "predict_over_floor",
}
_HEADINGS = ("Key", "Ratio", "Ours, s", "Floor, s", "Paragraphs", "Per second", "Peak, MB")


def as_text(record: Record) -> str:
    rows = [_HEADINGS, *(_row(key, record[stage]) for stage, key in _KEYS.items())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    baseline, two = (record["train"][f"speedup_{key}"] for key in ("over_baseline", "of_two_ranks"))
    return "\n".join(
        [
            f"{record['encoder']} in {record['precision']} on {record['hardware']}",
            f"Medians of {record['rounds']} round(s), with the least and the most in brackets.\n",
            *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
            f"\nSpeed-up of training over an encoder pass per entity and step: {_range(baseline)}",
            f"Speed-up of two ranks over one: {_range(two) if two else 'needs two cores or GPUs'}",
        ]
    )


def _row(key: str, figures: Record) -> tuple[str, ...]:
    return (
        key,
        _range(figures["ratio"]),
        f"{figures['seconds']['median']:.2f}",
        f"{figures['floor_seconds']['median']:.2f}",
        str(figures["paragraphs"]),
        f"{figures['paragraphs_per_second']:.1f}",
        f"{figures['peak_megabytes']:,}",
    )


def _range(spread: Mapping[str, float]) -> str:
    return "{median:.2f} ({min:.2f} to {max:.2f})".format_map(spread)
