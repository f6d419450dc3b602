"""The pipeline as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from .. import flows, taxonomy, textprep
from ..common import InputError
from ..corpora import Catalog, Columns, join_results, read_taxonomy
from ..taxonomy import NO_NODE, Node, Result, Tree
from ._editing import EditingMixin
from ._persistence import PersistenceMixin

SILHOUETTE_SAMPLE_SIZE = 2000


class UnitClusterer(EditingMixin, PersistenceMixin, ClusterMixin, TransformerMixin, BaseEstimator):
    """Cluster units into named subjects. `X` is a DataFrame with a title or a description column, or strings.

    `fit` discards any earlier result. To update a growing catalog, `save` it, and continue with `microclust run`.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of subjects.
    taxonomy : path, DataFrame or list of str, optional
        Your own subjects, as `--taxonomy` takes them.
    closed : bool, default=False
        Whether every unit must be assigned to one of the taxonomy's nodes.
    selector : str or selector, default="abbpso"
        A name that the command line takes, or any scikit-learn selector that accepts sparse input.
    n_features : int, optional
        The number of key terms for a named selector. The default depends on the catalog's size.
    fold : bool, default=True
        Whether the weight of dropped terms is added to the key terms.
    language : str, optional
        The language of the text. By default it is detected.
    encoder : str or object, optional
        An additional sentence encoder: "auto", a directory, a Hugging Face name, or an object with `encode`.
    text : str or list of str, optional
        The columns to read as text.
    labels, course : str, optional
        The column with some units' subjects, and the column with their course.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    labels_ : ndarray of shape (n_units,)
        Each unit's subject, or -1 if it has no usable text.
    subjects_ : DataFrame
        A row for each subject, as in clusters.csv.
    topics_ : DataFrame
        A row for each topic, as in topics.csv.
    units_ : DataFrame
        A row for each unit, under the input's index, with the columns that units.csv adds.
    notes_ : list of str
        The notes that the command line would print, such as a warning of weak subjects.

    Examples
    --------
    >>> titles = ["Guitar chords", "Tuning a guitar", "Bread dough", "Kneading bread"]
    >>> sorted(UnitClusterer(2).fit(titles).subjects_["cluster_name"])
    ['Baking', 'Guitar']
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        taxonomy: Any = None,
        closed: bool = False,
        selector: Any = "abbpso",
        n_features: int | None = None,
        fold: bool = True,
        language: str | None = None,
        encoder: Any = None,
        text: list[str] | str | None = None,
        labels: str | None = None,
        course: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.taxonomy = taxonomy
        self.closed = closed
        self.selector = selector
        self.n_features = n_features
        self.fold = fold
        self.language = language
        self.encoder = encoder
        self.text = text
        self.labels = labels
        self.course = course
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, embeddings: Any = None) -> Self:
        """Find the subjects.

        Parameters
        ----------
        X : DataFrame or sequence of str
        y : array-like of shape (n_units,), optional
            Some units' subjects, with -1, "" or a missing value for the others. Integers become the subject ids.
        embeddings : array of shape (n_units, n_dimensions), optional
            Precomputed embeddings, instead of an encoder. Later units then need embeddings too.

        Returns
        -------
        self
        """
        seed: Any = self.random_state
        options = flows.Options(
            clusters=self.n_clusters,  # type: ignore[arg-type]
            closed=self.closed,
            selector=self.selector,
            features=self.n_features,
            fold=self.fold,
            seed=int(seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31)),
            language=self.language,
        )
        catalog, units = self._read_units(X, embeddings, labels=self.labels, course=self.course)
        if y is not None:
            units = units.assign(label=_parse_labels(y, len(units)))
        entries = [] if self.taxonomy is None else read_taxonomy(self.taxonomy)
        encoder = self.encoder
        if encoder == flows.AUTO_ENCODER:
            encoder = taxonomy.select_default_encoder(units, options.language)
        if encoder is not None and (embeddings is not None or not hasattr(encoder, "encode")):
            raise InputError("encoder must be a model's name or an object with `encode`, and None beside embeddings.")
        start = Result(Tree() if y is None else _create_numbered_tree(units["label"]))
        self.options_ = options.model_copy(update={"encoder": encoder})
        self.catalog_, self.index_, self.origin_ = replace(catalog, units=units), _get_index(X, len(units)), None
        self.result_ = flows.cluster_catalog(units, self.options_, start, entries)
        self.notes_ = [*catalog.notes, *self.result_.notes]
        return self

    def fit_predict(self, X: Any, y: Any = None, embeddings: Any = None) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, y, embeddings).labels_

    def predict(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """Predict each unit's subject.

        Parameters
        ----------
        X : DataFrame or sequence of str
        embeddings : array of shape (n_units, n_dimensions), optional

        Returns
        -------
        ndarray of shape (n_units,)
            Each unit's subject: the fitted one for a known unit, and -1 for a unit that fits none.
        """
        return self.assign(X, embeddings)["cluster"].fillna(-1).to_numpy(int)

    def assign(self, X: Any, embeddings: Any = None) -> pd.DataFrame:
        """Assign units to subjects and topics.

        Parameters
        ----------
        X : DataFrame or sequence of str
        embeddings : array of shape (n_units, n_dimensions), optional

        Returns
        -------
        DataFrame
            Subjects, topics, names, confidence and notes, under the index of `X`.
        """
        units = self._read_new_units(X, embeddings)
        batches = (batch.reset_index(drop=True) for batch in list(taxonomy.iter_batches(units)) or [units])
        results = flows.assign_batch.map(batches, self.result_, taxonomy.compute_course_subjects(self.result_))
        return pd.concat(map(_build_result_columns, results)).set_axis(_get_index(X, len(units)))

    def transform(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """Return the probability of each subject.

        Parameters
        ----------
        X : DataFrame or sequence of str
        embeddings : array of shape (n_units, n_dimensions), optional

        Returns
        -------
        ndarray of shape (n_units, n_subjects)
            Probabilities from the text alone, in the order of the subject ids. A unit without terms has zeros.
        """
        batches, subjects = taxonomy.iter_batches(self._read_new_units(X, embeddings)), self._get_subject_ids()
        probabilities = flows.stage(taxonomy.predict_subject_probabilities).map(batches, self.result_, subjects)
        return np.vstack([np.empty((0, len(subjects))), *probabilities])

    def fit_transform(self, X: Any, y: Any = None, embeddings: Any = None) -> np.ndarray:
        """Fit, and `transform` the same units."""
        return self.fit(X, y, embeddings).transform(X, embeddings)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the subject names, which label the columns of `transform`."""
        return np.array([self.result_.tree[subject].name for subject in self._get_subject_ids()], object)

    def score(self, X: Any, y: Any = None, embeddings: Any = None) -> float:
        """Score the subjects on these units, from -1 to 1. Scores are comparable across settings and cluster counts.

        Parameters
        ----------
        X : DataFrame or sequence of str
        y : array-like of shape (n_units,), optional
            Their true subjects, with -1, "" or a missing value where one is not known.
        embeddings : array of shape (n_units, n_dimensions), optional

        Returns
        -------
        float
            With `y` the adjusted Rand index, and else the silhouette of up to 2,000 units by their word vectors.
        """
        if y is not None:
            predicted = self.predict(X, embeddings)
            labels = _parse_labels(y, len(predicted)).to_numpy()
            return float(adjusted_rand_score(labels[labels != ""], predicted[labels != ""]))
        units = self._read_new_units(X, embeddings)
        units = units.sample(min(len(units), SILHOUETTE_SAMPLE_SIZE), random_state=0)
        probabilities = taxonomy.predict_subject_probabilities(units, self.result_, self._get_subject_ids())
        has_terms = probabilities.any(axis=1)
        subjects = probabilities[has_terms].argmax(axis=1)
        if not 1 < len(set(subjects)) < len(subjects):
            return 0.0
        vectors = taxonomy.compute_embeddings(units[has_terms], self.result_)
        return float(silhouette_score(vectors, subjects, metric="cosine"))

    def similar(self, query: str, top: int = 10) -> pd.DataFrame:
        """Find the fitted units that are most similar to a fitted unit or a text.

        Parameters
        ----------
        query : str
            A unit's id, or any text.
        top : int, default=10

        Returns
        -------
        DataFrame
            Ids, titles, subjects and `similarity`, the most similar first.
        """
        check_is_fitted(self, "result_")
        return flows.find_similar_units(self.result_, self.catalog_.units, str(query), top)[0]

    @property
    def labels_(self) -> np.ndarray:
        return self.result_.tree.get_subjects(self.result_.units["node"]).astype(int)

    @property
    def subjects_(self) -> pd.DataFrame:
        return taxonomy.build_subject_table(taxonomy.build_node_table(self.result_))

    @property
    def topics_(self) -> pd.DataFrame:
        return taxonomy.build_topic_table(self.result_.tree, taxonomy.build_node_table(self.result_))

    @property
    def units_(self) -> pd.DataFrame:
        return _build_result_columns(self.result_).set_axis(self.index_)

    def _get_subject_ids(self) -> list[int]:
        check_is_fitted(self, "result_")
        return np.setdiff1d(self.result_.tree.get_subjects(self.result_.get_leaves()), NO_NODE).tolist()

    def _get_text_columns(self) -> tuple[str, ...]:
        return (self.text,) if isinstance(self.text, str) else tuple(self.text or ())

    def _read_units(self, X: Any, embeddings: Any, **roles: Any) -> tuple[Catalog, pd.DataFrame]:
        catalog = Catalog.from_data(X, Columns(self._get_text_columns(), **roles))
        return catalog, catalog.units if embeddings is None else textprep.attach_embeddings(catalog.units, embeddings)

    def _read_new_units(self, X: Any, embeddings: Any) -> pd.DataFrame:
        """Units to predict need not have the fitted course or id column."""
        check_is_fitted(self, "result_")
        course = self.course if self.course in getattr(X, "columns", ()) else None
        return self._read_units(X, embeddings, course=course, previous_roles=self.catalog_.columns)[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _parse_labels(y: Any, unit_count: int) -> pd.Series:
    labels = pd.Series(list(y)).convert_dtypes().astype("string").fillna("").str.strip().replace("-1", "")
    if len(labels) != unit_count:
        raise InputError(f"There are {unit_count} units but {len(labels)} labels.")
    return labels.astype("str")


def _create_numbered_tree(labels: pd.Series) -> Tree:
    """Return a tree whose subject ids are the labels if they are all integers, or else an empty tree."""
    names = labels[labels != ""].drop_duplicates()
    ids = sorted(map(int, names)) if names.str.fullmatch(r"0|[1-9]\d{0,8}").all() else []
    return Tree({node_id: Node(node_id, user_name=str(node_id)) for node_id in ids}, max(ids, default=-1) + 1)


def _get_index(X: Any, unit_count: int) -> pd.Index:
    return X.index if isinstance(X, pd.DataFrame | pd.Series) else pd.RangeIndex(unit_count)


def _build_result_columns(result: Result) -> pd.DataFrame:
    return join_results(result.units[[]], taxonomy.build_unit_table(result))
