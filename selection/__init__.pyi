from ._base import Selector
from ._fold import fold_matrix
from ._kmeans import kmeans_labels
from ._neighbours import build_neighbour_graph, nearest_neighbours
from ._profiles import feature_profiles
from ._registry import SELECTOR_NAMES, make_selector
from ._table import score_columns
from .selectors._bbpso import SHORTLIST, AdaptiveBBPSO
from .selectors._laplacian import LaplacianScore
from .selectors._mcc_laplacian import MCCLaplacian
from .selectors._mcfs import MCFS
from .selectors._random import RandomSelector
from .selectors._relief import SemiSupervisedReliefF
from .selectors._rufs import RUFS
from .selectors._udfs import UDFS

__all__ = [
    "MCFS",
    "RUFS",
    "SELECTOR_NAMES",
    "SHORTLIST",
    "UDFS",
    "AdaptiveBBPSO",
    "LaplacianScore",
    "MCCLaplacian",
    "RandomSelector",
    "Selector",
    "SemiSupervisedReliefF",
    "build_neighbour_graph",
    "feature_profiles",
    "fold_matrix",
    "kmeans_labels",
    "make_selector",
    "nearest_neighbours",
    "score_columns",
]
