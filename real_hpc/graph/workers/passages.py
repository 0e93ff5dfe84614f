"""Coreference over a long text, in overlapping passages: the model's cost is quadratic."""

from collections.abc import Iterable, Iterator, Sequence

PASSAGE_WORDS = 384
OVERLAP_WORDS = 96


def passages(sentences: Sequence[range]) -> Iterator[list[range]]:
    """Runs of sentences, each starting with the last few of the one before."""
    pieces = (
        sentence[start : start + OVERLAP_WORDS]
        for sentence in sentences
        for start in range(0, len(sentence), OVERLAP_WORDS)
    )
    passage: list[range] = []
    for piece in pieces:
        if passage and piece.stop - passage[0].start > PASSAGE_WORDS:
            yield passage
            passage = [each for each in passage if piece.start - each.start <= OVERLAP_WORDS]
        passage.append(piece)
    if passage:
        yield passage


def joined(clusters: Iterable[Iterable[range]]) -> list[list[range]]:
    """Clusters that share a phrase become one. Everything comes in the order of the text."""
    found: list[set[tuple[int, int]]] = []
    for cluster in clusters:
        phrases = {(phrase.start, phrase.stop) for phrase in cluster}
        sharing = [other for other in found if not other.isdisjoint(phrases)]
        found = [other for other in found if other.isdisjoint(phrases)]
        found.append(phrases.union(*sharing))
    return [[range(*phrase) for phrase in cluster] for cluster in sorted(map(sorted, found))]
