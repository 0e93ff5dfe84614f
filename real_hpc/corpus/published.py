"""Where the two corpora are published, and the checksum of each file."""

import hashlib
from dataclasses import dataclass
from typing import Literal

_LEADERBOARD = "allenai/aristo-leaderboard/60d5be31b5a7d36f29d13223ece29a8d2bfa8b5f/propara/data"
_PROPARA = "allenai/propara/51a3cccbedcbe5f92276f9925e0ce1e6ec4247bb"
_MEET = "iamjanvijay/MeeT/cfdaacd12f028c31a3548c368bb2647c354405cd/data/recipes"


@dataclass(frozen=True)
class PublishedFile:
    name: str
    # Repository, commit and folder on GitHub.
    origin: str
    checksum: str
    algorithm: Literal["sha256", "git blob"] = "sha256"

    def matches(self, content: bytes) -> bool:
        if self.algorithm == "sha256":
            return hashlib.sha256(content).hexdigest() == self.checksum
        blob = b"blob %d\0" % len(content) + content
        return hashlib.sha1(blob, usedforsecurity=False).hexdigest() == self.checksum


PUBLISHED = {
    "propara": (
        PublishedFile(
            "train/answers.tsv",
            _LEADERBOARD,
            "2f2b014aa071583f9180cd8487c855438821abe1c9aae5474ac685854934e8cd",
        ),
        PublishedFile(
            "train/sentences.tsv",
            _LEADERBOARD,
            "e14ff5f915ced3c5cf068262050e8cd4b830e137129d452dd40b406fa6f03888",
        ),
        PublishedFile(
            "dev/answers.tsv",
            _LEADERBOARD,
            "a496afe5bb2b81ad79b0da7a935f81d5d0a6b4cefc89d865ba09fece38a30217",
        ),
        PublishedFile(
            "dev/sentences.tsv",
            _LEADERBOARD,
            "088906d9f64ce15513350b6985d1e843282928ce1eb17737b205883d7a4cabb1",
        ),
        PublishedFile(
            "test/answers.tsv",
            _LEADERBOARD,
            "cf1a71f38ccad7609e54b1dcf5cbc6e342ea3d2513490c0c09883d5bd80625d6",
        ),
        PublishedFile(
            "test/sentences.tsv",
            _LEADERBOARD,
            "87787ef5fa5d0c3825e428c55e2d3af246a0146a546e7883559f5a2c7f4377e3",
        ),
        PublishedFile(
            "grids.v1.train.json",
            f"{_PROPARA}/data/emnlp18",
            "6dc048d09c532ef906ba37d5ab814f54c54e56f230184029912eabe415de225d",
        ),
        PublishedFile(
            "grids.v1.train.tsv",
            f"{_PROPARA}/data/emnlp18",
            "7ed2c5e1fbb153888d20548f3f319b336b7bafe8d9fb828c8ccec230864c2f59",
        ),
        PublishedFile(
            "grids.v1.dev.json",
            f"{_PROPARA}/data/emnlp18",
            "580ddc66d86a89c747d3e7f2da5cca0eee95444cca66b60b345fe29c93c3fef6",
        ),
        PublishedFile(
            "grids.v1.dev.tsv",
            f"{_PROPARA}/data/emnlp18",
            "af82a57198201053a08021a3a6f98e82064da9e41bbde116e0a2c2c046547147",
        ),
        PublishedFile(
            "grids.v1.test.json",
            f"{_PROPARA}/data/emnlp18",
            "cf239a45d3eb203aba09ec392cffc81812e5c6fde69d782b01d068efd9e6f370",
        ),
        PublishedFile(
            "grids.v1.test.tsv",
            f"{_PROPARA}/data/emnlp18",
            "253ddf4757f0392a4f623f113e6116fb50469a67fd7575ade6cc50b1c7765917",
        ),
        PublishedFile(
            "all-moves.full-grid.tsv",
            f"{_PROPARA}/tests/fixtures/eval",
            "e63756780089b447d19c852592fd765e4c653d5e87888b5c356531f4b59391c6",
        ),
        PublishedFile(
            "gold_labels.test.tsv",
            f"{_PROPARA}/tests/fixtures/eval",
            "147f59123caad94f19f84f1eb97af1cc5c5cc7b11a19bd6c9fb149ebfcc595a1",
        ),
        PublishedFile(
            "para_id.test.txt",
            f"{_PROPARA}/tests/fixtures/eval",
            "bd6e267b40046ed64d0d252d2f71bf60b9d7634c6f7b900eae6b157ff4f3bfb2",
        ),
    ),
    "recipes": (
        PublishedFile("train.json", _MEET, "ae30c4b921bb4a89323b46d7ddb4514c4860c08d", "git blob"),
        PublishedFile("dev.json", _MEET, "6aff2f3b41725fafd6345c46c2b2dacfb49eacf5", "git blob"),
        PublishedFile("test.json", _MEET, "1d63ab9645b229a1ddfb8ebf31fa240f592157dc", "git blob"),
    ),
}
