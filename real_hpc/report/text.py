"""Users' text as it may be shown, and numbers as reports print them."""

import unicodedata

from real_hpc.corpus.procedure import Track


def printable(text: object) -> str:
    """On one line, and without characters that a terminal or a parser would act on."""
    characters = (" " if c.isspace() else c for c in str(text))
    return "".join(c for c in characters if unicodedata.category(c) not in ("Cc", "Cs", "Cn"))


def percent(share: float, signed: bool = False) -> str:
    # Adding zero turns a rounded -0.0 into 0.0.
    return f"{round(100 * share, 1) + 0.0:{'+' if signed else ''}.1f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def step_cell(track: Track, step: int) -> str:
    """The place after `step`, and the action if something happens. Step 0 is the start."""
    if step >= len(track.locations):
        return "(no row)"
    action = track.actions[step - 1] if step else "NONE"
    place = track.locations[step]
    word = "takes part" if action == "E" else action.lower()
    return place if action in ("NONE", "O") else f"{place} ({word})"
