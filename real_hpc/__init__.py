"""Track entities through procedural text with REAL. docs/predict.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from real_hpc.errors import InputError

if TYPE_CHECKING:
    from real_hpc.scoring.official import evaluate
    from real_hpc.stages.predict import load
    from real_hpc.tracking.results import TrackedEntity, TrackedProcedure
    from real_hpc.tracking.tracker import Tracker

__version__ = "0.1.0"
__all__ = ["InputError", "TrackedEntity", "TrackedProcedure", "Tracker", "evaluate", "load"]

# Imported on first use, because every command starts by importing this file.
_MODULE_OF = {
    "TrackedEntity": "tracking.results",
    "TrackedProcedure": "tracking.results",
    "Tracker": "tracking.tracker",
    "evaluate": "scoring.official",
    "load": "stages.predict",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
