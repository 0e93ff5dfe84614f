"""Run a frozen encoder over the corpus once, for every run that uses it."""

from pathlib import Path

from real_hpc.config.experiment import Config
from real_hpc.model.spec import ENCODER_FOLDER
from real_hpc.shards.features import FORMAT_VERSION, FeaturePlan
from real_hpc.shards.manifest import ShardSet
from real_hpc.stages.preprocess import finish_shards
from real_hpc.stages.staging import encoder_folder, encoder_identity
from real_hpc.workspace.fingerprint import file_digest, fingerprint
from real_hpc.workspace.paths import PACKAGE, Workspace


def cache_features(config: Config, workspace: Workspace) -> None:
    if config.encoder.frozen:
        plan = plan_features(config, workspace, finish_shards(config, workspace))
        if not all(path.exists() for path in plan):
            from real_hpc.training.caching import build_features

            build_features(config, starting_encoder(config, workspace)[0], plan)


def starting_encoder(config: Config, workspace: Workspace) -> tuple[Path, str]:
    """The folder that training loads its encoder from, and that encoder's identity."""
    settings = config.encoder
    if config.train.start_from:
        folder = config.train.start_from / ENCODER_FOLDER
        settings = settings.model_copy(update={"name": str(folder)})
    return encoder_folder(settings, workspace), encoder_identity(settings, workspace)


def plan_features(config: Config, workspace: Workspace, shards: ShardSet) -> FeaturePlan:
    """A file for each shard in use, named for its texts so that it outlives edits to the graph."""
    recipe = (
        starting_encoder(config, workspace)[1],
        config.encoder.model_dump(include={"layers", "window"}),
        config.train.precision,
        [file_digest(PACKAGE / "model" / source) for source in ("encoder.py", "tokens.py")],
        FORMAT_VERSION,
    )
    used = (shard for shard in shards.shards if shard.split in ("train", *config.scored_splits))
    texts = ([example.procedure.text for example in shard] for shard in used)
    return {workspace.features / f"{fingerprint(recipe, part)}.h5": part for part in texts}
