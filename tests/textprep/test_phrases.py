import pytest

from microclust import textprep


def test_word_expands_to_its_usual_collocation():
    text = "Linear algebra for games | Proofs in linear algebra | Why linear algebra? | Algebra drills"
    assert textprep.expand_phrase("algebra", text, "english") == "linear algebra"
    assert textprep.expand_phrase("games", text, "english") == "games"
    assert textprep.expand_phrase("算机", "计算机网络 | 大学计算机 | 计算机图形学", "chinese") == "计算机"


def test_repeated_passage_is_not_a_collocation():
    text = (
        9 * "Our host is a tropical disease doctor at a clinic. | " + "Heart disease | A disease of bone | Disease maps"
    )
    assert textprep.expand_phrase("disease", text, "english") == "disease"


@pytest.mark.parametrize("word", ["March", "2020", "19th", "Q2020", "introduction", "explained", "quickly", "cm"])
def test_dates_filler_and_verbs_are_not_name_candidates(word):
    assert not textprep.is_name_candidate(word, "english")


@pytest.mark.parametrize("word", ["C++", "R", "3D", "HTML5", "cooking", "vectors"])
def test_subject_terms_are_name_candidates(word):
    assert textprep.is_name_candidate(word, "english")


def test_format_name_preserves_mixed_case():
    assert textprep.format_name(["jQuery", "forms"], "english") == "jQuery and forms"
    assert textprep.format_name(["datos", "redes"], "spanish") == "Datos, redes"
