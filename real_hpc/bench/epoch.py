"""A few batches that stand for an epoch, and our own training on them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Self

from real_hpc.bench.subset import spread_evenly
from real_hpc.bench.timing import Work
from real_hpc.config.experiment import Config
from real_hpc.corpus.procedure import Procedure
from real_hpc.graph.annotation import Annotator
from real_hpc.graph.graph import Example
from real_hpc.model.encoder import open_tokenizer
from real_hpc.model.tokens import Tokenizer
from real_hpc.shards.features import Features
from real_hpc.stages.features import starting_encoder
from real_hpc.stages.train_rank import initial_model
from real_hpc.tracking.examples import make_examples
from real_hpc.training.caching import build_features
from real_hpc.training.learner import Learner
from real_hpc.training.placement import Placement
from real_hpc.training.ranks import joined
from real_hpc.training.schedule import Schedule
from real_hpc.workspace.paths import Workspace


@dataclass(frozen=True)
class Epoch:
    config: Config
    workspace: Workspace
    scratch: Path
    batches: Sequence[Sequence[Example]]

    @classmethod
    def sampled(
        cls,
        config: Config,
        workspace: Workspace,
        scratch: Path,
        train: Sequence[Procedure],
        annotator: Annotator,
        paragraphs: int,
    ) -> Self:
        """Batches of the whole corpus's first epoch, so that they are padded as in a real run."""
        tokens = tokenizer_of(config, workspace).tokenize([procedure.text for procedure in train])
        lengths = [len(each.ids) for each in tokens]
        chosen = spread_evenly(
            Schedule(lengths, config.train).batches(0),
            max(1, paragraphs // config.train.batch_size),
            lambda batch: sum(lengths[index] for index in batch),
        )
        batches = [make_examples([train[index] for index in batch], annotator) for batch in chosen]
        return cls(config, workspace, scratch, batches)

    @property
    def examples(self) -> list[Example]:
        return [example for batch in self.batches for example in batch]

    @contextmanager
    def steps(self, placement: Placement) -> Iterator[list[Work]]:
        """For each batch, an optimizer step as the training loop takes it. They are warmed up."""
        config, examples = self.config, self.examples
        with joined(placement, self.scratch, config.train.device) as ranks:
            model = initial_model(config, self.workspace, examples, self._features())
            learner = Learner(model, examples, config.train, ranks)

            def learn(batch: Sequence[int]) -> None:
                loss = learner.loss(batch, step=0)
                learner.learn(loss, step=0)
                ranks.gather_numbers(loss.item())

            numbers = count()
            steps = [partial(learn, list(islice(numbers, len(batch)))) for batch in self.batches]
            with closing(learner.engine):
                steps[0]()
                yield [*steps]

    def _features(self) -> Features | None:
        if not self.config.encoder.frozen:
            return None
        plan = {self.scratch / "features.h5": [each.procedure.text for each in self.examples]}
        build_features(self.config, starting_encoder(self.config, self.workspace)[0], plan)
        return Features(plan)


def tokenizer_of(config: Config, workspace: Workspace) -> Tokenizer:
    return open_tokenizer(starting_encoder(config, workspace)[0], config.encoder)
