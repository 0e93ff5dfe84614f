"""The DeepSpeed engine, with its state as whole tensors that any number of ranks can take up."""

import copy
import logging
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from real_hpc.config.documents import flattened, merged, nested
from real_hpc.config.experiment import TrainConfig
from real_hpc.errors import InputError
from real_hpc.model.hardware import choose_precision
from real_hpc.model.trained import TrainedModel
from real_hpc.training.ranks import Ranks

Tensors = dict[str, Tensor]
MOMENTS = ("exp_avg", "exp_avg_sq")


class Engine:
    def __init__(self, model: TrainedModel, settings: TrainConfig, ranks: Ranks) -> None:
        self._deepspeed = _import_deepspeed()
        self._linear = functional.linear
        self._settings, self._ranks, self._model = settings, ranks, model
        self._network = network = model.network.to(ranks.device)
        if settings.zero_stage == 3:
            # Its ranks would have to predict in lockstep, so they predict with a whole copy.
            self._model = replace(model, network=copy.deepcopy(network))
        groups: list[tuple[torch.nn.Module, float]] = [(network.heads, settings.head_learning_rate)]
        groups += [(network.encoder, settings.learning_rate)] if network.encoder else []
        self._peak_rates = [rate for _, rate in groups]
        self._optimizer = torch.optim.AdamW(
            [{"params": list(_trained(module).values()), "lr": rate} for module, rate in groups],
            weight_decay=settings.weight_decay,
            fused=True,
        )
        try:
            self._engine, *_ = self._deepspeed.initialize(
                model=network, optimizer=self._optimizer, config=_engine_settings(settings, ranks)
            )
        except (ValueError, AssertionError) as error:
            if not settings.deepspeed:
                raise
            raise InputError(f"DeepSpeed refuses train.deepspeed: {error}") from error
        if ranks.size == 1 and settings.zero_stage == 0:
            # Alone, that would copy every gradient twice for nothing.
            self._engine.enable_backward_allreduce = False

    def loss(self, *inputs: Any) -> Tensor:
        self._network.train()
        if self._network.encoder and not self._settings.encoder_dropout:
            self._network.encoder.switch_dropout_off()
        return self._engine(*inputs)

    def step(self, loss: Tensor, rate_factor: float) -> None:
        for group, peak in zip(self._optimizer.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak * rate_factor
        self._engine.backward(loss)
        self._engine.step()

    def model(self) -> TrainedModel:
        """The model as it stands, for predicting. All ranks must call this."""
        if self._model.network is not self._network:
            load_weights(self._model, self.weights())
        return self._model

    def weights(self) -> Tensors:
        """All ranks must call this."""
        if self._settings.zero_stage < 3:
            return self._collect(lambda parameter: parameter)
        return self._collect(self._deepspeed.utils.safe_get_full_fp32_param)

    def optimizer_state(self) -> Tensors:
        """All ranks must call this."""
        self._link_optimizer_state()
        state = {"updates": next(iter(self._optimizer.state.values()))["step"].cpu()}
        for moment in MOMENTS:
            state |= self._collect(lambda p, moment=moment: self._moment(p, moment), f"{moment}/")
        return state

    def restore_optimizer(self, state: Tensors, any_loss: Tensor) -> None:
        # Adam allocates its state in its first step, so take one that changes nothing.
        self.step(any_loss * 0, rate_factor=0)
        self._link_optimizer_state()
        for slots in self._optimizer.state.values():
            slots["step"].copy_(state["updates"])
        for name, parameter in _trained(self._network).items():
            for moment in MOMENTS:
                value = state[f"{moment}/{name}"].to(self._ranks.device)
                if self._settings.zero_stage == 3:
                    # Its setter for whole tensors fails where the ranks do not divide the size.
                    padded = functional.pad(value.flatten(), (0, -value.numel() % self._ranks.size))
                    share = padded.chunk(self._ranks.size)[self._ranks.rank]
                    self._deepspeed.utils.safe_set_local_optimizer_state(parameter, share, moment)
                elif self._settings.zero_stage:
                    self._deepspeed.utils.safe_set_full_optimizer_state(parameter, value, moment)
                else:
                    self._moment(parameter, moment).copy_(value)

    def close(self) -> None:
        self._engine.destroy()
        # ZeRO 3 replaces it for the whole process, with one that rounds differently.
        functional.linear = self._linear

    def _link_optimizer_state(self) -> None:
        # ZeRO 1 and 2 link it as soon as the first group has stepped, and so miss the second.
        if self._settings.zero_stage in (1, 2):
            self._engine.optimizer._relink_hp_params_optimizer_state()

    def _moment(self, parameter: Tensor, moment: str) -> Tensor:
        if self._settings.zero_stage:
            return self._deepspeed.utils.safe_get_full_optimizer_state(parameter, moment)
        return self._optimizer.state[parameter][moment]

    def _collect(self, read: Callable[..., Tensor], prefix: str = "") -> Tensors:
        named = _trained(self._network).items()
        return {prefix + name: read(parameter).detach().cpu() for name, parameter in named}


@torch.no_grad()
def load_weights(model: TrainedModel, weights: Tensors) -> None:
    for name, parameter in _trained(model.network).items():
        parameter.copy_(weights[name])


def _trained(module: torch.nn.Module) -> Tensors:
    return {name: weight for name, weight in module.named_parameters() if weight.requires_grad}


def _engine_settings(settings: TrainConfig, ranks: Ranks) -> dict[str, Any]:
    precision = choose_precision(settings.precision, ranks.device)
    defaults = {
        "zero_force_ds_cpu_optimizer": False,
        # The default buckets take 2 GB each, whatever the model's size.
        "zero_optimization": {"reduce_bucket_size": 2**24, "allgather_bucket_size": 2**24},
    }
    ours = {
        # We cut each batch ourselves; DeepSpeed needs this only for its own counters.
        "train_micro_batch_size_per_gpu": 1,
        "gradient_clipping": settings.max_gradient_norm,
        "zero_optimization": {"stage": settings.zero_stage},
        "torch_autocast": {
            "enabled": precision != "fp32",
            "dtype": "float16" if precision == "fp16" else "bfloat16",
            "lower_precision_safe_modules": [],
        },
    }
    # Files written for transformers' Trainer say "auto" for what the caller is to decide.
    theirs = {key: value for key, value in flattened(settings.deepspeed).items() if value != "auto"}
    return merged(merged(defaults, nested(theirs)), ours)


def _import_deepspeed() -> ModuleType:
    """Late, because it chooses its device on import."""
    logging.getLogger("DeepSpeed").addFilter(lambda record: record.levelno >= logging.ERROR)
    import deepspeed

    # Otherwise its first use on a CPU needs a compiler, and two minutes.
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
    return deepspeed
