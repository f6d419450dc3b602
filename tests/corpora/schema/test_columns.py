import pandas as pd
import pytest

from microclust.common import InputError
from microclust.corpora import Catalog, Columns


def infer_roles(names, **options):
    return Catalog.from_data(pd.DataFrame([["some text"] * len(names)], columns=names), Columns(**options)).columns


def test_infers_roles_from_common_names():
    names = ["Lesson ID", "course_id", "course_name", "Video title", "Tags", "Summary", "subject", "category", "course"]
    assert infer_roles(names) == {"id": ["Lesson ID"], "title": ["Video title"], "description": ["Summary", "Tags"]}
    assert infer_roles(["course_id", "course_title"]) == {"id": ["course_id"], "title": ["course_title"]}
    assert infer_roles(["Título", "Content"]) == {"title": ["Título"], "description": ["Content"]}


def test_text_option_overrides_inference():
    names = ["a", "subject", "Name", "captions", "description"]
    assert infer_roles(names, text=("SUBJECT", "captions", "name")) == {
        "title": ["Name"],
        "description": ["subject"],
        "transcript": ["captions"],
    }
    assert infer_roles(names, text=("a", "subject")) == {"title": ["a"], "description": ["subject"]}


def test_label_and_truth_columns_are_never_text():
    assert "description" not in infer_roles(["title", "tags", "summary"], labels="tags", truth="summary")
    with pytest.raises(InputError, match="cannot be text"):
        infer_roles(["title", "tags"], text=("tags",), truth="Tags")


def test_unknown_column_error_lists_choices():
    with pytest.raises(InputError, match=r"'level'.*--truth to one of: title, tags"):
        infer_roles(["title", "tags"], truth="level")
