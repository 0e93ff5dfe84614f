"""NLTK's two stemmers, which the official scores are defined by, without NLTK's slow start."""

import importlib
import importlib.util
import sys
from functools import cache, lru_cache
from types import ModuleType
from typing import Any


@lru_cache(maxsize=100_000)
def porter_stem(word: str) -> str:
    return _stemmer("porter", "PorterStemmer").stem(word)


@lru_cache(maxsize=100_000)
def snowball_stem(word: str) -> str:
    return _stemmer("snowball", "EnglishStemmer").stem(word)


@cache
def _stemmer(module: str, name: str) -> Any:
    """Run the stemmer's module, but not the packages around it, which import half of SciPy."""
    if "nltk" in sys.modules:
        return getattr(importlib.import_module(f"nltk.stem.{module}"), name)()
    try:
        for package in ("nltk", "nltk.stem"):
            spec = importlib.util.find_spec(package)
            assert spec, f"{package} is not installed"
            sys.modules[package] = importlib.util.module_from_spec(spec)
        # Snowball imports the stop word lists, and uses them only on request.
        sys.modules["nltk.corpus"] = corpora = ModuleType("nltk.corpus")
        vars(corpora)["stopwords"] = None
        return getattr(importlib.import_module(f"nltk.stem.{module}"), name)()
    finally:
        # A later `import nltk` must get the whole package.
        for loaded in [key for key in sys.modules if key.partition(".")[0] == "nltk"]:
            del sys.modules[loaded]
