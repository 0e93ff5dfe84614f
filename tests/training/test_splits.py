import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.config.experiment import FoldConfig, TrainConfig
from real_hpc.corpus.procedure import Procedure
from real_hpc.errors import InputError
from real_hpc.graph.graph import Example
from real_hpc.training.schedule import Schedule
from real_hpc.training.splits import hold_out


def pool_of(prompts):
    return [
        Example(Procedure(str(n), (f"Step {n}.",), ("a",), prompt=prompt), None)
        for n, prompt in enumerate(prompts)
    ]


@given(st.lists(st.sampled_from(["", *"abcdefg"])), st.integers(2, 5))
def test_folds_partition_the_pool_and_keep_a_prompt_together(prompts, count):
    pool, seen = pool_of([*"vwxyz", *prompts]), []
    for index in range(count):
        rest, held = hold_out(pool, FoldConfig(index=index, count=count))
        assert held
        assert set(rest) == set(pool) - set(held)
        assert {e.procedure.prompt for e in rest} & {e.procedure.prompt for e in held} <= {""}
        seen += held
    assert sorted(int(example.procedure.id) for example in seen) == list(range(len(pool)))


def test_more_folds_than_topics_are_refused():
    with pytest.raises(InputError, match="only 2 topics"):
        hold_out(pool_of("aabb"), FoldConfig(index=0, count=3))


@given(st.lists(st.integers(1, 500), min_size=1), st.integers(1, 9), st.floats(0, 0.99))
def test_an_epoch_holds_each_paragraph_once(lengths, size, warmup):
    schedule = Schedule(lengths, TrainConfig(batch_size=size, warmup=warmup, epochs=3))
    batches = schedule.batches(epoch=1)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(0 < len(batch) <= size for batch in batches)
    factors = [schedule.rate_factor(step) for step in range(schedule.total_steps)]
    assert min(factors) > 0
    assert max(factors) == 1
