"""Which device and which precision to use here."""

import platform
from contextlib import AbstractContextManager
from pathlib import Path

import torch

from real_hpc.config.experiment import Precision
from real_hpc.errors import InputError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_device(name: str, local_rank: int = 0) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if name not in ("auto", "cuda"):
        raise InputError(f"{name!r} is no device. Choose auto, cpu or cuda.")
    if not torch.cuda.is_available():
        raise InputError("torch sees no GPU. Install a CUDA build of torch, or choose the CPU.")
    # Some launchers show each rank all the node's GPUs, and others only its own.
    return torch.device("cuda", local_rank % torch.cuda.device_count())


def choose_precision(precision: Precision, device: torch.device) -> Precision:
    """Emulated bf16 is far slower than fp32, so `auto` takes it only where it is native."""
    if precision == "fp16" and device.type == "cpu":
        return "fp32"
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "fp32"


def autocast(precision: Precision, device: torch.device) -> AbstractContextManager[object]:
    chosen = choose_precision(precision, device)
    return torch.autocast(device.type, DTYPES[chosen], enabled=chosen != "fp32")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())}, {torch.get_num_threads()} thread(s)"
