"""Export to one JSON file."""

import json
from pathlib import Path

import pandas as pd

from ...taxonomy import Result, build_browse_tree, build_node_table


def write_json(path: Path, result: Result, units: pd.DataFrame) -> None:
    subjects = json.dumps(build_browse_tree(result, build_node_table(result))["subjects"], ensure_ascii=False)
    records = units.to_json(orient="records", force_ascii=False)
    path.write_text(f'{{"subjects": {subjects}, "units": {records}}}', "utf-8")
