"""What any heads give for a batch."""

from typing import NamedTuple

from torch import Tensor


class Scores(NamedTuple):
    emissions: Tensor  # [E, T, S]
    # The paper's heads: [E, T + 1, most places]. The joint heads: [E, T + 1, ENDS, most places].
    places: Tensor
