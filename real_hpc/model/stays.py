"""A stay is the time that an entity spends in one place, from its arrival until it leaves.

"Water evaporates from the lake" names a place at the end of a stay, and "rain falls on the hill"
at its start. So the joint heads score every place for each way of arriving and leaving at each
step, and a stay's place gets the sum of the scores at its two ends.
"""

import numpy as np
from numpy.typing import NDArray

from real_hpc.model.states import CREATE, DESTROY, MOVE

ENDS = 4
MOVED_TO, CREATED_IN, MOVED_FROM, DESTROYED_IN = range(ENDS)
# Nothing is created before step 1, so that score is free for a stay that never ends.
NEVER_LEFT = CREATED_IN


def stay_ends(states: NDArray[np.int64]) -> NDArray[np.int64]:
    """States [..., T] to [..., T + 1, 2]: the ends of the stay at each position.

    An end is position x ENDS + its kind. Being there from the start counts as a move at 0.
    """
    at = ENDS * np.arange(1, states.shape[-1] + 1)
    never = at[-1] + ENDS
    arrivals = np.select([states == MOVE, states == CREATE], [at + MOVED_TO, at + CREATED_IN])
    exits = np.select(
        [states == MOVE, states == DESTROY], [at + MOVED_FROM, at + DESTROYED_IN], never
    )
    edge = np.zeros_like(states[..., :1])
    last_arrival = np.maximum.accumulate(np.concatenate([edge, arrivals], -1), -1)
    exits = np.concatenate([exits, edge + never], -1)
    next_exit = np.minimum.accumulate(exits[..., ::-1], -1)[..., ::-1]
    return np.stack([last_arrival, np.where(next_exit == never, NEVER_LEFT, next_exit)], -1)
