import pandas as pd

from microclust import textprep


def make_units(titles, descriptions="", transcripts=""):
    return pd.DataFrame({"title": titles, "description": descriptions, "transcript": transcripts}, dtype="str")


def count_terms(titles, descriptions="", transcripts="", language="english", boilerplate_hashes=None):
    fields = textprep.clean_fields(make_units(titles, descriptions, transcripts))
    words = textprep.remove_stop_words(textprep.tokenize_fields(fields, boilerplate_hashes), language)
    return textprep.count_terms(words, textprep.lemmatize_words(words, language))


def extract_terms(title, language="english"):
    return set(count_terms([title], language=language).vocabulary)
