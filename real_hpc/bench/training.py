"""Training beside the bare encoder, and beside an encoder that runs once per entity and step."""

from collections.abc import Sequence
from functools import partial

from real_hpc.bench.epoch import Epoch, tokenizer_of
from real_hpc.bench.floors import BareEncoder
from real_hpc.bench.subset import spread_evenly
from real_hpc.bench.timing import Work, peak_megabytes, side_by_side, spread, timed
from real_hpc.corpus.procedure import Procedure, aliases
from real_hpc.model.tokens import Tokenizer
from real_hpc.workspace.records import Record

# The whole baseline would take over twenty times as long as all else, so a batch of it is timed.
BASELINE_BATCH = 8


def measure_training(epoch: Epoch, steps: Sequence[Work], rounds: int) -> Record:
    # Before the floor's own copy of the encoder is loaded.
    peak = peak_megabytes()
    encoder = BareEncoder(epoch.config, epoch.workspace)
    tokenizer = tokenizer_of(epoch.config, epoch.workspace)
    texts = ([example.procedure.text for example in batch] for batch in epoch.batches)
    floors = [partial(encoder.learn, tokenizer.windows(tokenizer.tokenize(each))) for each in texts]
    floors[0]()
    figures = side_by_side(list(zip(steps, floors, strict=True)), len(epoch.examples), rounds)
    baseline = [_baseline_seconds(epoch, encoder, tokenizer) for _ in range(rounds)]
    speedups = [seconds / figures["seconds"]["median"] for seconds in baseline]
    return figures | {"peak_megabytes": peak, "speedup_over_baseline": spread(speedups)}


def questions(procedure: Procedure) -> list[str]:
    """What TSLM and CGLI give their encoder: the whole text for each entity and step."""
    asked = (f"Where is {aliases(entity)[0]}? {procedure.text}" for entity in procedure.entities)
    return [text for text in asked for _ in procedure.sentences]


def _baseline_seconds(epoch: Epoch, encoder: BareEncoder, tokenizer: Tokenizer) -> float:
    """At its cheapest: without padding or heads, and with no more optimizer steps than ours."""
    tokens = tokenizer.tokenize([text for e in epoch.examples for text in questions(e.procedure)])
    [typical] = spread_evenly(tokens, 1, lambda each: len(each.ids))
    batch = tokenizer.windows([typical] * BASELINE_BATCH)
    batches = sum(len(each.ids) for each in tokens) / (max(1, len(typical.ids)) * BASELINE_BATCH)
    passes = batches * timed(partial(encoder.find_gradients, batch))
    return passes + len(epoch.batches) * timed(encoder.update)
