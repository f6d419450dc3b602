import pytest

from tests.textprep.helpers import count_terms, extract_terms


@pytest.mark.parametrize(
    "text",
    [
        '<p class="lead">Cell <b>biology</b></p><br/><script>track("visit")</script><!-- draft -->',
        "Cell&nbsp;biology &amp; &#8230;",
        "Cell biology https://example.org/watch?v=abc www.example.org mail@example.org",
        "## **Cell** [biology](page.html)",
        "Ce\u200bll bio\u00adlogy",
        "Cell biology. Speakers: Dr. Ana Ruiz and Prof. J. Okafor",
        "Cell biology. Created by Mia Lindqvist & Tom Park",
    ],
)
def test_markup_and_credits_are_removed(text):
    assert set(count_terms([""], text).vocabulary) == {"cell", "biology"}


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Energy Produced by Nuclear Fusion", {"energy", "produce", "nuclear", "fusion"}),
        ("Host: Pathogen Interactions", {"host", "pathogen", "interaction"}),
        ("Private equity video", {"private", "equity"}),
        ("Recovering deleted content", {"recover", "delete", "content"}),
    ],
)
def test_titles_resembling_credits_or_placeholders_are_kept(title, expected):
    assert extract_terms(title) == expected


@pytest.mark.parametrize(
    "title",
    ["[Deleted video]", "Video unavailable", "Vídeo privado", "Watched a video that has been removed", "[removed]"],
)
def test_placeholders_have_no_terms(title):
    assert not extract_terms(title)


@pytest.mark.parametrize(
    "transcript",
    [
        "[Music] cell [APPLAUSE][Música] biology (upbeat music) ♪ [音楽]",
        "Ada Quillon: cell\nSPEAKER 2: biology",
        "Ada Quillon  0:03\ncell\n\nBram Varga (01:10)\nbiology",
        "[cell](a.html) biology",
    ],
)
def test_sound_annotations_and_speaker_labels_are_removed(transcript):
    assert set(count_terms([""], "", transcript).vocabulary) == {"cell", "biology"}


@pytest.mark.parametrize("text", ["mass < speed and force > drag", "mass<speed and force>drag"])
def test_inequalities_are_not_parsed_as_tags(text):
    assert extract_terms(text) == {"mass", "speed", "force", "drag"}
