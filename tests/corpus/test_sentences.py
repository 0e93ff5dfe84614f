import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.corpus.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Snow falls on a\nroof. it melts!", ["Snow falls on a roof.", "it melts!"]),
        ("Add 2 tbsp. butter. Wait 5 min. Go.", ["Add 2 tbsp. butter.", "Wait 5 min.", "Go."]),
        ("Use a fat, e.g. Ghee. Add 1.5 cups.", ["Use a fat, e.g. Ghee.", "Add 1.5 cups."]),
        ('It says "Done." Open it.', ['It says "Done."', "Open it."]),
        ("1. Boil it\n2) Pour it.\n- Drink", ["Boil it", "Pour it.", "Drink"]),
        ("1. Boil it. 2. Pour it.", ["Boil it.", "Pour it."]),
        ("Step 1: Boil it\r\nStep 2: Pour it", ["Boil it", "Pour it"]),
        ("Boil it\nPour it", ["Boil it", "Pour it"]),
        ("🧊", ["🧊"]),
        (" ... \n", []),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, sentences):
    assert split_sentences(text) == sentences


@given(st.text('ab. !\n\t\u00a0-1)"é', max_size=40))
def test_no_letter_is_lost_and_no_sentence_is_blank(text):
    sentences = split_sentences(text)
    assert list(filter(str.isalpha, "".join(sentences))) == list(filter(str.isalpha, text))
    assert all(sentence and sentence == " ".join(sentence.split()) for sentence in sentences)
