"""The self-contained HTML reports, and the text helpers and search that the review page shares with them."""

from ._charts import COLOURS
from ._comparison_report import write_comparison_report
from ._page import strip_markup, truncate_text
from ._run_report import write_run_report
from ._search import SearchIndex

__all__ = [
    "COLOURS",
    "SearchIndex",
    "strip_markup",
    "truncate_text",
    "write_comparison_report",
    "write_run_report",
]
