"""Model-written inputs in the layout of real exports. They are in `cases`, beside the directory MICROCLUST_DATA."""

import pytest

THREE_SUBJECTS_OF_12 = [12, 12, 12]
#: By input path: the expected unit count, columns and subject sizes. The sizes are None if the text is ambiguous.
CASES = {
    "api-nested-title/assets.json": (36, "urn title.value details.description.value", THREE_SUBJECTS_OF_12),
    "canvas-export/export": (12, "id title description", [4, 4, 4]),
    "caption-file-suffix/captions": (36, "id title transcript", THREE_SUBJECTS_OF_12),
    "course-description-ignored/courses.csv": (36, "title summary course_description course_url", THREE_SUBJECTS_OF_12),
    "moodle-fullname/courses.csv": (36, "idnumber fullname summary", None),
    "ocw-course-download/course": (12, "youtube_key title description transcript", [4, 4, 4]),
    "pandas-index/units.csv": (60, "title", None),
    "podcast-rss/feed.rss": (36, "id title description", THREE_SUBJECTS_OF_12),
    "takeout-videos-csv/video metadata": (
        36,
        "Video ID Video Title (Original) Video Description (Original)",
        THREE_SUBJECTS_OF_12,
    ),
    "takeout-watch-history/watch-history.json": (48, "title titleUrl", None),
    "talk-json-with-videos-list/talks": (12, "title description videos", [4, 4, 4]),
    "thai-titles/titles.csv": (76, "title", None),
    "title-list-txt/titles.txt": (36, "title", None),
    "whisper-output/transcripts": (12, "id title transcript", None),
    "zoom-speaker-names/recordings": (36, "id title transcript", THREE_SUBJECTS_OF_12),
}
NOISE_WORDS = {"lang", "vs1", "watched", "ada", "quillon", "bram", "varga", "deutsch", "italiano", "by", "the", "in"}


@pytest.fixture
def run_case(cli_runner, data):
    if not (directory := data.parent / "cases").is_dir():
        pytest.skip(f"{directory} does not exist")

    def run_case(name, *options, exit_code=0):
        return cli_runner.invoke("run", directory / name, "--out", "out", *options, exit_code=exit_code)

    return run_case


@pytest.mark.parametrize("name", CASES)
def test_export_is_read_with_expected_columns(cli_runner, run_case, name):
    unit_count, columns, sizes = CASES[name]
    assert "The first unit was read as: id '" in run_case(name)
    units, subjects = cli_runner.read_units(), cli_runner.read_table("out/clusters.csv")
    assert len(units) == units.index.nunique() == unit_count
    assert " ".join(column for names in cli_runner.read_summary()["columns"].values() for column in names) == columns
    assert subjects["units"].astype(int).tolist() == sizes or sizes is None
    words = " ".join([*subjects["cluster_name"], *subjects["top_terms"]]).lower().replace(",", " ").split()
    assert NOISE_WORDS.isdisjoint(words)
    if "transcript" in units and "transcript" in columns:
        assert (units["transcript"] != "").all()


@pytest.mark.parametrize(
    ("name", "cause"), [("moodle-backup/backup", "Moodle backup"), ("one-bad-byte/units.csv", "line 62")]
)
def test_unreadable_export_is_rejected_with_cause(run_case, name, cause):
    assert cause in run_case(name, exit_code=2)


def test_removed_videos_are_unassigned(cli_runner, run_case):
    run_case("takeout-watch-history/watch-history.json")
    units = cli_runner.read_units()
    assert (units["cluster"][units["title"].str.contains("https:")] == "").sum() == 12
    assert cli_runner.read_summary()["subjects"] == 3


def test_courses_with_content_words_are_assigned(cli_runner, run_case):
    run_case("moodle-fullname/courses.csv")
    assert cli_runner.read_units().query("cluster == ''")["fullname"].tolist() == ["Is it done yet?"]


def test_off_subject_titles_have_lowest_confidence(cli_runner, run_case):
    run_case("off-subject-not-flagged/titles.csv")
    ranks = cli_runner.read_units()["confidence"].replace("", "0").astype(float).rank(pct=True)
    assert ranks.tail(5).max() < 0.15


def test_subject_names_have_distinct_word_sets(cli_runner, run_case):
    run_case("same-name-words/titles.csv", "--clusters", 3)
    names = cli_runner.read_table("out/clusters.csv")["cluster_name"]
    assert len({frozenset(name.lower().split()) for name in names}) == 3
