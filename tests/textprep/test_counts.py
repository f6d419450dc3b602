import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from microclust.textprep._tfidf import compute_tfidf
from tests.textprep.helpers import count_terms, extract_terms


def test_boilerplate_is_counted_separately_in_fitted_and_new_units():
    notice = "Our narrator trained as a veterinary surgeon overseas."
    counts = count_terms([f"w{i}x" for i in range(30)], [f"About v{i}x. {notice}" for i in range(30)])
    surgeon = counts.vocabulary.tolist().index("surgeon")
    assert (counts.content.sum(axis=0)[surgeon], counts.boilerplate.sum(axis=0)[surgeon]) == (0, 30)
    new_counts = count_terms(["Tides"], [notice], boilerplate_hashes=counts.boilerplate_hashes)
    assert [new_counts.vocabulary[column] for column in new_counts.content.indices] == ["tide"]


def test_long_transcript_does_not_outweigh_title():
    def get_title_weight(word_count):
        counts = count_terms(["Tides"], transcripts=[" ".join(f"w{i}x" for i in range(word_count))])
        tfidf = compute_tfidf(counts.content, np.ones(len(counts.vocabulary)))
        return tfidf[0, counts.vocabulary.tolist().index("tide")]

    assert get_title_weight(10_000) >= get_title_weight(100) > 0.1


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=30), min_size=1, max_size=4))
def test_terms_are_independent_of_the_batch(texts):
    batch_counts = count_terms(texts)
    for text, row in zip(texts, batch_counts.content.toarray(), strict=True):
        assert {batch_counts.vocabulary[column] for column in np.flatnonzero(row)} == extract_terms(text)
