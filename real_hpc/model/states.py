"""The states of section 3.3 for each task, and which may follow which."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from real_hpc.corpus.procedure import ABSENT, Track

# As in NCET, "does not exist" is split into before creation and after destruction.
# An ingredient that has a place and takes no part in a step RESTS.
NOT_YET, EXISTS, MOVE, CREATE, DESTROY, GONE, RESTS = range(7)
PRESENT_BEFORE = (EXISTS, MOVE, DESTROY, RESTS)
PRESENT_AFTER = (EXISTS, MOVE, CREATE, RESTS)
LEFT_OUT, TAKES_PART = range(2)

# The paper gives Recipes two states. `recipe_moves` also tells whether the place changes.
Scheme = Literal["propara", "recipes", "recipe_moves"]


@dataclass(frozen=True)
class StateSpace:
    actions: tuple[str, ...]  # what each state is written as
    first: tuple[int, ...]
    successors: dict[int, tuple[int, ...]]

    def __len__(self) -> int:
        return len(self.successors)

    @property
    def legal(self) -> NDArray[np.bool_]:
        """[S + 1, S]: whether the column may follow the row. The last row is the start."""
        rows = [*(self.successors[state] for state in range(len(self))), self.first]
        return np.array([[state in row for state in range(len(self))] for row in rows])


STATE_SPACES: dict[Scheme, StateSpace] = {
    "propara": StateSpace(
        actions=("NONE", "NONE", "MOVE", "CREATE", "DESTROY", "NONE"),
        first=(NOT_YET, EXISTS, MOVE, CREATE, DESTROY),
        successors={
            **dict.fromkeys((EXISTS, MOVE, CREATE), (EXISTS, MOVE, DESTROY)),
            **dict.fromkeys((DESTROY, GONE), (GONE, CREATE)),
            NOT_YET: (NOT_YET, CREATE),
        },
    ),
    "recipes": StateSpace(
        actions=("O", "E"),
        first=(LEFT_OUT, TAKES_PART),
        successors=dict.fromkeys((LEFT_OUT, TAKES_PART), (LEFT_OUT, TAKES_PART)),
    ),
    "recipe_moves": StateSpace(
        actions=("O", "E", "E", "E", "E", "O", "O"),
        first=(NOT_YET, CREATE),
        successors={
            **dict.fromkeys((EXISTS, MOVE, CREATE, RESTS), (EXISTS, MOVE, RESTS)),
            **dict.fromkeys((DESTROY, GONE), (GONE,)),
            NOT_YET: (NOT_YET, CREATE),
        },
    ),
}


def states_of(track: Track, scheme: Scheme) -> list[int]:
    if scheme == "recipes":
        return [LEFT_OUT if action == "O" else TAKES_PART for action in track.actions]
    if scheme == "recipe_moves":
        moves = zip(
            states_of(Track.from_locations(track.locations), "propara"), track.actions, strict=True
        )
        return [RESTS if (state, action) == (EXISTS, "O") else state for state, action in moves]
    states, absent = [], NOT_YET
    for action, after in zip(track.actions, track.locations[1:], strict=True):
        unchanged = absent if after == ABSENT else EXISTS
        states.append({"CREATE": CREATE, "MOVE": MOVE, "DESTROY": DESTROY}.get(action, unchanged))
        if action == "DESTROY":
            absent = GONE
    return states


def transition_log_frequencies(tracks: Iterable[Track], scheme: Scheme) -> NDArray[np.float64]:
    """[S + 1, S], laid out like `StateSpace.legal`, with one added to each count."""
    counts = np.ones(STATE_SPACES[scheme].legal.shape)
    for track in tracks:
        states = states_of(track, scheme)
        np.add.at(counts, ([-1, *states[:-1]], states), 1)
    return np.log(counts / counts.sum(1, keepdims=True))
