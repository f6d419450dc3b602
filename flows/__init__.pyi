from ._assign import assign_units
from ._compare import run_comparison
from ._comparison import compare_selectors
from ._flows import assign_flow, compare_flow, run_flow
from ._modes import cluster_catalog, run_retraining
from ._outcome import HeldError, Outcome, build_outcome
from ._pipeline import extract_features, predict_pending, retrain_classifiers
from ._run import run_catalog
from ._run_status import run_with_status
from ._settings import AUTO_ENCODER, AssignSettings, CompareSettings, JobSettings, Options, RunSettings, Settings
from ._similar import find_similar_units, report_similar_units
from ._stages import Stages, stage
from ._stored_settings import describe_configuration
from ._tasks import assign_batch

__all__ = [
    "AUTO_ENCODER",
    "AssignSettings",
    "CompareSettings",
    "HeldError",
    "JobSettings",
    "Options",
    "Outcome",
    "RunSettings",
    "Settings",
    "Stages",
    "assign_batch",
    "assign_flow",
    "assign_units",
    "build_outcome",
    "cluster_catalog",
    "compare_flow",
    "compare_selectors",
    "describe_configuration",
    "extract_features",
    "find_similar_units",
    "predict_pending",
    "report_similar_units",
    "retrain_classifiers",
    "run_catalog",
    "run_comparison",
    "run_flow",
    "run_retraining",
    "run_with_status",
    "stage",
]
