import io
import sys

import pandas as pd

from microclust.cli._terminal import print_outcome
from microclust.flows import Outcome


def test_unencodable_and_control_characters_are_replaced(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    print_outcome(Outcome("Done.", {"subjects": pd.DataFrame({"cluster": [0], "cluster_name": ["物理 café\x1b[2J"]})}))
    assert "?? café [2J" in stream.buffer.getvalue().decode("cp1252")
