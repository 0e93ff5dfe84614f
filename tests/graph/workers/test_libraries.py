"""Through the real flair and AllenNLP. The first run builds their environments, of 4 GB."""

from contextlib import closing

import pytest

from real_hpc.config.experiment import AnnotatorConfig
from real_hpc.errors import InputError
from real_hpc.graph.annotators import open_annotator
from real_hpc.graph.build import build_graph
from real_hpc.stages.annotators import missing_workers, stage_workers
from tests.graph.workers.lessons import PUDDLE, TAUGHT_FACTS, facts_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def annotator(taught, staged):
    with closing(open_annotator(taught, staged)) as opened:
        yield opened


def facts(annotator):
    return facts_of(build_graph(PUDDLE, next(annotator.annotate([PUDDLE.sentences]))))


def test_the_taught_tags_frames_and_clusters_reach_the_graph(annotator, default_annotator):
    assert facts(annotator) == TAUGHT_FACTS
    for taught, default in zip(TAUGHT_FACTS, facts(default_annotator), strict=True):
        assert taught != default


def test_awkward_text_is_ordinary_input_and_changes_no_neighbour(annotator):
    awkward = [
        ["Stir"],
        [""],
        ["Crème brûlée \U0001f36e falls\u200d \u00ad [SEP] \ufffd.", "\u00ad"],
        # Far more word pieces than the encoder has positions.
        [f"{'x' * 50} {'xx ' * 50}Rain falls from a cloud {'xx ' * 500}"],
        PUDDLE.sentences * 50,
    ]
    *found, among_others = annotator.annotate([*awkward, PUDDLE.sentences])
    assert [among_others] == list(annotator.annotate([PUDDLE.sentences]))
    assert "falls" in [found[3].words[frame.verb].text for frame in found[3].frames]
    assert len(found[4].frames) == 150
    assert max(phrase.stop for cluster in found[4].clusters for phrase in cluster) <= 950


@pytest.mark.parametrize(
    ("file", "message"),
    [("length.pt", "neither Penn nor universal"), ("lessons.json", "UnpicklingError")],
)
def test_fetch_refuses_a_file_that_is_no_part_of_speech_tagger(staged, model_files, file, message):
    config = AnnotatorConfig(tagger="flair", flair_model=str(model_files / file))
    with pytest.raises(InputError, match=f"(?s)flair_model.*{message}"):
        stage_workers(config, staged)
    assert missing_workers(config, staged) == [f"the flair model {model_files / file}"]
