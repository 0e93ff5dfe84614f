"""A real model folder whose weights are random, which gives tracks of every kind."""

import pytest

from real_hpc.config.loading import load_config


def write_untrained_model(tiny, folder, *overrides, seed=0):
    import torch

    from real_hpc.model.spec import ModelSpec
    from real_hpc.model.states import CREATE, DESTROY, EXISTS, MOVE
    from real_hpc.model.storage import new_model, save_model

    config = load_config(str(tiny), overrides)
    torch.manual_seed(seed)
    model = new_model(ModelSpec.of(config), tiny.parent / "encoder")
    # As initialised, the heads hardly look at the text.
    for name, weights in model.network.heads.named_parameters():
        torch.nn.init.normal_(weights, std=0.5)
        if name.endswith("crf.transitions") and config.data.task == "propara":
            weights.data[[CREATE, MOVE, EXISTS, DESTROY], [MOVE, EXISTS, DESTROY, CREATE]] = 2
        elif "emission" in name:
            weights.data *= 0.3
    save_model(model, model.network.encoder, folder)
    return folder


@pytest.fixture(scope="module")
def model(tiny, tmp_path_factory):
    return write_untrained_model(tiny, tmp_path_factory.mktemp("untrained") / "model")
