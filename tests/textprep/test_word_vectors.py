import pytest
from sklearn.metrics.pairwise import cosine_similarity

from microclust.textprep._word_vectors import embed_subwords, embed_terms


def test_related_words_have_similar_vectors():
    _, related, unrelated = cosine_similarity(embed_terms(["guitar", "piano", "tax"]))[0]
    assert related > unrelated + 0.1


@pytest.mark.parametrize("words", [["proteomics", "biochemistry"], ["carpentry", "woodworking"]])
def test_whole_word_table_improves_on_subwords_for_long_words(words):
    assert cosine_similarity(embed_terms(words))[0, 1] > cosine_similarity(embed_subwords(words))[0, 1] + 0.1
