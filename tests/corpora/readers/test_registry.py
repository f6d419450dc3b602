import subprocess
import sys

import pytest

from microclust.corpora.readers._registry import FORMATS, load_function


@pytest.mark.parametrize("name", FORMATS)
def test_function_references_resolve(name):
    spec = FORMATS[name]
    references = [spec.reader, *filter(None, [spec.sniffer, spec.refiner])]
    assert all(callable(load_function(reference)) for reference in references)


def test_suffixes_are_unique():
    suffixes = [suffix for spec in FORMATS.values() for suffix in spec.suffixes.split()]
    assert len(suffixes) == len(set(suffixes))


def test_reading_csv_imports_no_library_of_another_format():
    script = "import sys; from microclust import corpora; corpora.read_catalog(corpora.SAMPLE); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "microclust.corpora.readers.csv" in modules
    assert modules.isdisjoint({"defusedxml", "feedparser", "python_calamine", "sqlalchemy", "yaml"})
