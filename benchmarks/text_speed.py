"""Speed of text preprocessing against a plain NLTK loop: python -m benchmarks.text_speed

The loop needs WordNet: nltk.download("wordnet"), or Debian's wordnet-base. It skips sentence splitting.
"""

from pathlib import Path

import nltk
import pandas as pd
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks._common import get_data_path, measure_seconds, print_table, read_text_table
from microclust import textprep
from microclust.textprep import _word_lists, _words


class DebianWordNet(WordNetCorpusReader):
    """Debian ships the lemmas and exceptions, but not all the files that NLTK's reader opens."""

    def __init__(self, root: Path) -> None:
        self._lemma_pos_offset_map, self._exception_map = {}, {}
        for tag, part in (("n", "noun"), ("v", "verb")):
            for line in (root / f"index.{part}").read_text().splitlines():
                self._lemma_pos_offset_map.setdefault(line.split(" ")[0], {})[tag] = []
            self._exception_map[tag] = {
                form: bases for form, *bases in map(str.split, (root / f"{part}.exc").read_text().splitlines())
            }


def main() -> None:
    if (debian := Path("/usr/share/wordnet")).exists():
        nltk.corpus.wordnet = DebianWordNet(debian)
    units = read_text_table(get_data_path("catalogs/oak_lessons.csv.gz")).assign(transcript="")
    lemmatizer, stop_words = nltk.WordNetLemmatizer(), _word_lists.load_stop_words("english")

    def extract_lemmas(text: str) -> list[str]:
        tokens = nltk.word_tokenize(text.lower(), preserve_line=True)
        return [lemmatizer.lemmatize(token) for token in tokens if token not in stop_words]

    def count_with_microclust() -> None:
        _words.split_words.cache_clear()
        _words.lemmatize_word.cache_clear()
        words = textprep.remove_stop_words(textprep.tokenize_fields(textprep.clean_fields(units)), "english")
        textprep.count_terms(words, textprep.lemmatize_words(words, "english"))

    baseline = measure_seconds(
        lambda: CountVectorizer(analyzer=extract_lemmas).fit_transform(units["title"] + " " + units["description"]), 2
    )
    times = pd.Series(
        {"word_tokenize and lemmatize": baseline, "microclust": measure_seconds(count_with_microclust, 2)}
    )
    print_table(
        "From oak_lessons' text to counts of terms",
        pd.DataFrame({"seconds": times, "times as fast": baseline / times}),
        2,
    )


if __name__ == "__main__":
    main()
