"""Random procedures and grids, for property tests."""

from hypothesis import strategies as st

from real_hpc.corpus.procedure import Procedure, Track

PLACES = st.sampled_from(
    ["-", "-", "?", "soil", "Soil", "the Soil", "rivers", "a river", "\u00e9tang"]
)
NAMES = st.sampled_from(["water", "rain; drops", "ice", "Ice", 'the "sun"', "\u6c34"])


@st.composite
def grids(draw, entities=None, steps=None):
    entities = entities or draw(st.lists(NAMES, min_size=1, max_size=4, unique=True))
    size = 1 + (steps or draw(st.integers(1, 6)))
    tracks = st.lists(PLACES, min_size=size, max_size=size).map(Track.from_locations)
    return {entity: draw(tracks) for entity in entities}


@st.composite
def grid_pairs(draw):
    gold = draw(grids())
    return draw(grids(list(gold), len(next(iter(gold.values())).actions))), gold


@st.composite
def procedures(draw):
    grid = draw(grids())
    steps = len(next(iter(grid.values())).actions)
    sentence = st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1)).filter(str.strip)
    sentences = tuple(draw(st.lists(sentence, min_size=steps, max_size=steps)))
    return Procedure("p", sentences, tuple(grid), tuple(grid.values()), "why?", {"source": [1]})


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.sampled_from(["", " ", "a", "-", ";", "E"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("sentence"), inner),
    max_leaves=6,
)
