"""The states of section 3.3 for each task, and which may follow which."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import ABSENT, Task, Track

# As in NCET, "does not exist" is split into before creation and after destruction.
NOT_YET, EXISTS, MOVE, CREATE, DESTROY, GONE = range(6)
LEFT_OUT, TAKES_PART = range(2)


@dataclass(frozen=True)
class StateSpace:
    first: tuple[int, ...]
    successors: dict[int, tuple[int, ...]]

    def __len__(self) -> int:
        return len(self.successors)

    @property
    def legal(self) -> NDArray[np.bool_]:
        """[S + 1, S]: whether the column may follow the row. The last row is the start."""
        rows = [*(self.successors[state] for state in range(len(self))), self.first]
        return np.array([[state in row for state in range(len(self))] for row in rows])


STATE_SPACES: dict[Task, StateSpace] = {
    "propara": StateSpace(
        first=(NOT_YET, EXISTS, MOVE, CREATE, DESTROY),
        successors={
            **dict.fromkeys((EXISTS, MOVE, CREATE), (EXISTS, MOVE, DESTROY)),
            **dict.fromkeys((DESTROY, GONE), (GONE, CREATE)),
            NOT_YET: (NOT_YET, CREATE),
        },
    ),
    "recipes": StateSpace(
        first=(LEFT_OUT, TAKES_PART),
        successors=dict.fromkeys((LEFT_OUT, TAKES_PART), (LEFT_OUT, TAKES_PART)),
    ),
}


def states_of(track: Track, task: Task) -> list[int]:
    if task == "recipes":
        return [LEFT_OUT if action == "O" else TAKES_PART for action in track.actions]
    states, absent = [], NOT_YET
    for action, after in zip(track.actions, track.locations[1:], strict=True):
        unchanged = absent if after == ABSENT else EXISTS
        states.append({"CREATE": CREATE, "MOVE": MOVE, "DESTROY": DESTROY}.get(action, unchanged))
        if action == "DESTROY":
            absent = GONE
    return states


def transition_log_frequencies(tracks: Iterable[Track], task: Task) -> NDArray[np.float64]:
    """[S + 1, S], laid out like `StateSpace.legal`, with one added to each count."""
    counts = np.ones(STATE_SPACES[task].legal.shape)
    for track in tracks:
        states = states_of(track, task)
        np.add.at(counts, ([-1, *states[:-1]], states), 1)
    return np.log(counts / counts.sum(1, keepdims=True))
