import numpy as np

from microclust import textprep
from tests.textprep.helpers import make_units

TITLES = ["HOW PLANTS MAKE THEIR FOOD", "Cómo fabrican las plantas su alimento", "高等数学", "はじめての統計学"]
UNITS = make_units(TITLES)


def test_languages_are_detected():
    assert textprep.estimate_language_shares(UNITS) == dict.fromkeys(
        ["english", "spanish", "chinese", "japanese"], 0.25
    )
    assert textprep.detect_non_english(UNITS, np.zeros(4)).tolist() == [False, True, True, True]


def test_unit_is_assigned_the_most_probable_candidate_language():
    assert textprep.assign_languages(UNITS, ["english", "chinese", "spanish"]).tolist()[:3] == [0, 2, 1]


def test_bilingual_description_is_non_english():
    description = (
        6 * "This series looks at how plants make their food. " + "植物如何利用阳光、水和二氧化碳制造养分并释放氧气"
    )
    assert textprep.detect_non_english(UNITS.head(1).assign(description=description), np.ones(1)).all()


def test_script_decides_the_language_of_short_titles():
    units = make_units(["Red shift", "Multicollinearity", "数学建模", "《史通》导读", "Python语言程序设计"])
    assert textprep.assign_languages(units, ["english", "chinese"]).tolist() == [0, 0, 1, 1, 1]
    assert textprep.assign_languages(units, ["chinese", "english"]).tolist() == [1, 1, 0, 0, 0]
