"""Text preprocessing: cleaning, tokenization, lemmatization, TF-IDF and embeddings.

Loading a saved model needs neither NLTK nor scikit-learn, which are slow to import. Keep both out of `_cleaning`,
`_embedders`, `_encoder`, `_languages`, `_language_detection` and `_vectorizer`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # __init__.pyi lists the names
