import json

import pytest

from microclust.common import InputError
from microclust.corpora import read_catalog
from tests.corpora.samples import SRT, VTT, make_srt, read_fields

CAPTIONS = {
    "srt": SRT,
    "en-GB.vtt": VTT,
    "sbv": "0:00:01.000,0:00:02.000\nCells aren't\n\n0:00:02.000,0:00:03.000\n42",
    "srt.sjson": json.dumps({"start": [1, 2], "text": ["Cells aren't", "42"]}),
}


@pytest.mark.parametrize("suffix", CAPTIONS)
def test_caption_file_is_one_unit(write_file, suffix):
    path = write_file(f"cell_walls.{suffix}", CAPTIONS[suffix])
    assert read_fields([path], "id", "title", "transcript") == [["cell_walls", "cell walls", "Cells aren't 42"]]


@pytest.mark.parametrize(
    ("text", "cause"), [("Just prose", "no timings"), (SRT + "\n3\n00:00:04,000 --> 0", "line 10")]
)
def test_rejects_invalid_captions(write_file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_catalog([write_file("a.srt", text)])


@pytest.mark.parametrize("speaker", ["Ada Quillon: ", "ada.q (she/her): ", ">> PROFESSOR: ", "田中："])
def test_removes_speaker_names(write_file, speaker):
    path = write_file("a.srt", make_srt(f"{speaker}Cells divide", f"{speaker}like this: in two."))
    assert read_fields(path, "transcript") == [["Cells divide like this: in two."]]


def test_keeps_non_repeating_colon_prefix(write_file):
    assert read_fields(write_file("a.srt", make_srt("Remember: cells", "Photosynthesis: light")), "transcript") == [
        ["Remember: cells Photosynthesis: light"]
    ]
