"""Opens the annotator that a configuration names."""

from pathlib import Path

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.graph.annotation import Annotator


def spacy_folder(config: AnnotatorConfig, models: Path) -> Path:
    local = Path(config.spacy_model).expanduser()
    return local if local.is_dir() else models / "spacy" / config.spacy_model


def open_annotator(config: AnnotatorConfig, models: Path) -> Annotator:
    """`models` is the folder into which `fetch` stages models."""
    # Importing spaCy takes seconds, which a command that finds its shards built should not pay.
    from real_hpc.graph.spacy_annotator import SpacyAnnotator

    base = SpacyAnnotator(spacy_folder(config, models), config.coreference == "rules")
    if config.tagger == "spacy" and "allennlp" not in (config.frames, config.coreference):
        return base
    from real_hpc.graph.workers.annotator import with_workers

    return with_workers(base, config, models)
