"""A real model folder whose weights are random, which gives tracks of every kind."""

import pytest

from real_hpc.config.loading import load_config

KNOWN_PLACES = ("saucepan", "kettle")


def write_untrained_model(tiny, folder, *overrides, seed=0):
    import torch

    from real_hpc.model.spec import ModelSpec
    from real_hpc.model.states import CREATE, DESTROY, EXISTS, MOVE
    from real_hpc.model.storage import new_model, save_model

    config = load_config(str(tiny), overrides)
    torch.manual_seed(seed)
    known_places = KNOWN_PLACES if config.model.known_places else ()
    model = new_model(ModelSpec.of(config, known_places), tiny.parent / "encoder")
    # As initialised, the heads hardly look at the text.
    for name, weights in model.network.heads.named_parameters():
        torch.nn.init.normal_(weights, std=0.15 if "emission" in name else 0.5)
    for crf in model.crfs if config.data.task == "propara" else ():
        crf.transitions.data[[CREATE, MOVE, EXISTS, DESTROY], [MOVE, EXISTS, DESTROY, CREATE]] = 2
    save_model(model, model.network.encoder, folder)
    return folder


@pytest.fixture(scope="module")
def model(tiny, tmp_path_factory):
    return write_untrained_model(tiny, tmp_path_factory.mktemp("untrained") / "model")
