import pytest

from real_hpc.config.loading import load_config
from real_hpc.stages.train_rank import initial_model


@pytest.fixture
def untrained(tiny, prepared, examples):
    def build(*overrides):
        return initial_model(load_config(str(tiny), overrides), prepared, examples)

    return build
