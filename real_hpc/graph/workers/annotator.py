"""Replaces the tags, frames or clusters of spaCy's annotation with those of a worker.

The words stay spaCy's, so that every back end counts the same tokens.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.errors import InputError
from real_hpc.graph.annotation import Annotation, Annotator, Frame
from real_hpc.graph.build import ARGUMENT_REACH
from real_hpc.graph.workers.backends import Job, missing_workers, selected_backends
from real_hpc.graph.workers.labels import arguments_from, universal_tag
from real_hpc.graph.workers.passages import joined, passages
from real_hpc.graph.workers.process import Worker

PROCEDURES_AT_ONCE = 32


def with_workers(base: Annotator, config: AnnotatorConfig, models: Path) -> Annotator:
    """Takes over `base`, and closes it."""
    with ExitStack() as owned:
        owned.callback(base.close)
        if missing := missing_workers(config, models):
            raise InputError(
                f"Not installed under {models}: {', '.join(missing)}. "
                "Run `real-hpc fetch CONFIG` with a config that selects these annotators."
            )
        workers = {}
        for backend in selected_backends(config):
            workers[backend.job] = Worker.start(backend, models, backend.folder(models))
            owned.callback(workers[backend.job].close)
        return _WorkerAnnotator(base, workers, owned.pop_all())


class _WorkerAnnotator:
    def __init__(self, base: Annotator, workers: Mapping[Job, Worker], owned: ExitStack) -> None:
        self._base, self._workers, self._owned = base, workers, owned

    def annotate(self, procedures: Iterable[Sequence[str]]) -> Iterator[Annotation]:
        steps = {"tags": with_tags, "frames": with_frames, "clusters": with_clusters}
        annotations = self._base.annotate(procedures)
        while batch := list(islice(annotations, PROCEDURES_AT_ONCE)):
            for job, worker in self._workers.items():
                batch = steps[job](batch, worker)
            yield from batch

    def close(self) -> None:
        self._owned.close()


def with_tags(batch: Sequence[Annotation], worker: Worker) -> list[Annotation]:
    items = [_texts(each, sentence) for each in batch for sentence in _sentences(each)]
    tags = (tag for sentence in worker.ask(items) for tag in sentence)
    tagged = []
    for each in batch:
        words = [word._replace(pos=universal_tag(next(tags), word.pos)) for word in each.words]
        frames = [frame for frame in each.frames if words[frame.verb].pos in ("VERB", "AUX")]
        tagged.append(replace(each, words=words, frames=frames))
    return tagged


def with_frames(batch: Sequence[Annotation], worker: Worker) -> list[Annotation]:
    verbs = [(n, *verb) for n, each in enumerate(batch) for verb in _verbs_in_context(each)]
    items = [(_texts(batch[n], context), verb - context.start) for n, verb, context in verbs]
    results = worker.ask(items, lambda item: len(item[0]))
    frames: list[list[Frame]] = [[] for _ in batch]
    for (n, verb, context), tags in zip(verbs, results, strict=True):
        frames[n].append(Frame(verb, arguments_from(tags, batch[n].words, context.start)))
    return [replace(each, frames=found) for each, found in zip(batch, frames, strict=True)]


def with_clusters(batch: Sequence[Annotation], worker: Worker) -> list[Annotation]:
    parts = [(n, passage) for n, each in enumerate(batch) for passage in passages(_sentences(each))]
    items = [[_texts(batch[n], sentence) for sentence in passage] for n, passage in parts]
    results = worker.ask(items, lambda item: sum(map(len, item)))
    clusters: list[list[list[range]]] = [[] for _ in batch]
    for (n, passage), found in zip(parts, results, strict=True):
        offset = passage[0].start
        for cluster in found:
            clusters[n].append(
                [range(offset + first, offset + last + 1) for first, last in cluster]
            )
    return [replace(each, clusters=joined(c)) for each, c in zip(batch, clusters, strict=True)]


def _verbs_in_context(annotation: Annotation) -> Iterator[tuple[int, range]]:
    """Each verb with the part of its sentence that the graph can link to it."""
    # The parse tells a main "is" from an auxiliary one, which has no arguments.
    framed = {frame.verb for frame in annotation.frames}
    for sentence in _sentences(annotation):
        for index in sentence:
            if annotation.words[index].pos == "VERB" or index in framed:
                start = max(sentence.start, index - ARGUMENT_REACH)
                yield index, range(start, min(sentence.stop, index + ARGUMENT_REACH))


def _sentences(annotation: Annotation) -> list[range]:
    sentences, start = [], 0
    for _, words in groupby(annotation.words, lambda word: word.step):
        sentences.append(range(start, start := start + len(list(words))))
    return sentences


def _texts(annotation: Annotation, span: range) -> list[str]:
    return [annotation.words[index].text for index in span]
