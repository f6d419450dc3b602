import pytest

from microclust.corpora import read_catalog
from tests.corpora.samples import ATOM, RSS

FEEDS = {
    "a.rss": RSS.format("utf-8"),
    "old.xml": RSS.format("windows-1252").encode("cp1252"),
    "wide.rss": RSS.format("utf-16").encode("utf-16"),
    "loose.rss": RSS.format("utf-8").replace("&amp;", "&"),
    "a.atom": ATOM,
    "feed": ATOM,
}


@pytest.mark.parametrize("name", FEEDS)
def test_equivalent_feeds_give_same_unit(write_file, name):
    units = read_catalog(write_file(name, FEEDS[name])).units[["id", "title", "description", "link"]]
    assert units.to_numpy().tolist() == [["007", "Crème & co", "Sugar, then fire", "https://example.org/7"]]
