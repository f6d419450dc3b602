"""English lemmatization with NLTK's WordNet morphy and the bundled word lists."""

from nltk.corpus.reader.wordnet import NOUN, VERB, WordNetCorpusReader

from ._word_lists import load_word_list, read_archived_file

MIN_INFLECTED_LENGTH = 4  # shorter words are mostly abbreviations, such as "ios"
INFLECTION_SUFFIXES = ("s", "men", "ed", "ing")
SINGULAR_SUFFIXES = ("ics", "us", "is", "ews")  # physics, calculus, analysis, news


class EnglishLemmatizer(WordNetCorpusReader):
    """A WordNet reader with only the lemmas and irregular forms that morphy uses, so it needs no download."""

    def __init__(self) -> None:
        self._lemma_pos_offset_map: dict[str, str] = {}
        self._exception_map = {}
        for tag, part_of_speech in ((NOUN, "noun"), (VERB, "verb")):
            for word in load_word_list(f"{part_of_speech}.lemmas"):
                self._lemma_pos_offset_map[word] = self._lemma_pos_offset_map.get(word, "") + tag
            exceptions = map(str.split, read_archived_file(f"{part_of_speech}.exceptions").splitlines())
            self._exception_map[tag] = {form: base_forms for form, *base_forms in exceptions}

    def lemmatize(self, word: str) -> str:
        """Return a lower-case word's base form, unless that has another meaning, as for css, physics, marketing."""
        if len(word) < MIN_INFLECTED_LENGTH or word.endswith("ss"):
            return word
        is_noun = word in load_word_list("noun.lemmas")
        if is_noun and (word.endswith(SINGULAR_SUFFIXES) or not word.endswith("s")):
            return word
        if singular := self._find_base_form(word, NOUN):
            return singular
        return word if is_noun else self._find_base_form(word, VERB) or word

    def _find_base_form(self, word: str, tag: str) -> str | None:
        """Return morphy's first analysis other than the word itself, so that "arms" gives "arm"."""
        irregular_bases = self._exception_map[tag].get(word, ())
        if word in irregular_bases:
            return word
        if not irregular_bases and not word.endswith(INFLECTION_SUFFIXES):  # fast path for most words
            return None
        return next((form for form in self._morphy(word, tag) if form != word), None)
