"""The server's search and the browser's search, against the same cases."""

import pandas as pd

from microclust.reporting import SearchIndex

#: Each unit's title and link.
UNITS = {
    "Energy and work": "",
    "Energy": "",
    "Newton's Straße": "",
    "Łódź": "https://example.org/watch?v=a_b",
    "计算机-网络": "",
    "网络安全与计算机病毒": "",
    "Python入门": "",
    "バスの歴史": "",
    "パスの基本": "",
    "パズル": "",
    "수학 공부": "",
    "수하물": "",
    "Start": "",
    "L’art roman": "",
    "Artists": "",
    "Renaissance painting": "https://example.org/art",
    "A long history of art": "",
    "C++ basics": "",
    "C basics": "",
    "Мой дом": "",
    "Мои дома": "",
    "कुल": "",
    "कल": "",
    "ΟΔΌΣ": "",
    "كَتَبَ": "",
}
EXPECTED_TITLES = {
    "energy": ["Energy", "Energy and work"],
    "WORK, energy": ["Energy and work"],
    "“Newton’s strasse”": ["Newton's Straße"],
    "lodz": ["Łódź"],
    "https://example.org/watch?v=a_b": ["Łódź"],
    "计算机网络": ["计算机-网络"],
    "计算机 网络": ["计算机-网络", "网络安全与计算机病毒"],
    "病毒、网络": ["网络安全与计算机病毒"],
    "python 入门": ["Python入门"],
    "バス": ["バスの歴史"],
    "ﾊﾟｽ": ["パスの基本"],
    "基本　パス": ["パスの基本"],
    "수하": ["수하물"],
    "l'art roman": ["L’art roman"],
    "art": ["L’art roman", "A long history of art", "Renaissance painting", "Artists", "Start"],
    "c++": ["C++ basics"],
    "c basics": ["C basics", "C++ basics"],
    "мой": ["Мой дом"],
    "कल": ["कल"],
    "οδος": ["ΟΔΌΣ"],
    "كتب": ["كَتَبَ"],
    "(.*": [],
}


def test_server_search():
    titles = pd.Series(list(UNITS))
    index = SearchIndex(titles, pd.Series(list(UNITS.values())))
    assert {query: titles[index.find_rows(query)].tolist() for query in EXPECTED_TITLES} == EXPECTED_TITLES


def test_report_search(make_result, write_report, open_report):
    result = make_result(len(UNITS))
    result.units["title"], result.units["link"] = list(UNITS), list(UNITS.values())
    page, actual_titles = open_report(write_report(result)), {}
    for query in EXPECTED_TITLES:
        page.fill("#search", query)
        actual_titles[query] = page.locator("#panel bdi").all_inner_texts()
    assert actual_titles == EXPECTED_TITLES
