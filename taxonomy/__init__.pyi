from ._accuracy_estimate import AccuracyEstimate, estimate_accuracy
from ._assignment import (
    assign_by_course,
    compute_course_subjects,
    mark_pending_after_training,
    record_fitted_nodes,
    record_predictions,
)
from ._browse_tree import build_browse_tree, build_node_records
from ._classification import classify_units, fill_empty_nodes, propose_subjects, select_classes, vectorize_names
from ._decisions import apply_constraints, get_decided_rows, record_decisions
from ._diff import compute_changes, count_visible_nodes
from ._duplicates import build_duplicate_table, compute_blocking_keys, find_duplicates
from ._fit import ClusterCount, Clusters, Fit, train_model
from ._guards import check_guards
from ._history import create_next_version, get_assignment_intervals, get_node_states, had_text, infer_base_version
from ._identity import OPENING_LENGTH, TITLE_LENGTH, compute_identities, find_first_rows
from ._incremental import (
    compact_result,
    filter_match_candidates,
    inherit_assignments,
    needs_training,
    release_assignments,
)
from ._input_guards import (
    InputBaseline,
    check_cumulative_loss,
    check_last_entry,
    check_rows,
    check_text_column,
    find_edited_rows,
)
from ._journal import Journal, JournalEntry, NodeChange
from ._labels import apply_labels
from ._languages import LanguageSample, detect_languages, select_default_encoder, split_by_language
from ._learning import assign_existing_topics, reclassify_units, release_undecided_units
from ._naming import name_nodes
from ._prediction import (
    iter_batches,
    iter_pending_batches,
    predict_batch,
    predict_sample,
    predict_subject_probabilities,
)
from ._questions import build_question_table, select_questions
from ._result import Model, Result
from ._sampling import build_sample_table, draw_sample
from ._schema import (
    ASSIGNMENT_DEFAULTS,
    EDIT_SOURCES,
    IDENTITY_DTYPES,
    STATUS_NOTES,
    DecisionSource,
    Status,
    create_unit_table,
    format_notes,
    update_rows,
)
from ._similarity import compute_embeddings, compute_similarity_vectors, find_neighbour_rows, select_top_rows
from ._slugs import generate_slugs, slugify
from ._subjects import assign_subjects, estimate_cluster_count, find_subjects, suggest_refit
from ._tables import build_node_columns, build_node_table, build_subject_table, build_topic_table, build_unit_table
from ._taxonomy_file import apply_taxonomy_entries, redirect_emptied_nodes, restore_previous_nodes
from ._topics import assign_topics
from ._tree import NO_NODE, Node, NodeState, Tree, split_path, validate_name

__all__ = [
    "ASSIGNMENT_DEFAULTS",
    "EDIT_SOURCES",
    "IDENTITY_DTYPES",
    "NO_NODE",
    "OPENING_LENGTH",
    "STATUS_NOTES",
    "TITLE_LENGTH",
    "AccuracyEstimate",
    "ClusterCount",
    "Clusters",
    "DecisionSource",
    "Fit",
    "InputBaseline",
    "Journal",
    "JournalEntry",
    "LanguageSample",
    "Model",
    "Node",
    "NodeChange",
    "NodeState",
    "Result",
    "Status",
    "Tree",
    "apply_constraints",
    "apply_labels",
    "apply_taxonomy_entries",
    "assign_by_course",
    "assign_existing_topics",
    "assign_subjects",
    "assign_topics",
    "build_browse_tree",
    "build_duplicate_table",
    "build_node_columns",
    "build_node_records",
    "build_node_table",
    "build_question_table",
    "build_sample_table",
    "build_subject_table",
    "build_topic_table",
    "build_unit_table",
    "check_cumulative_loss",
    "check_guards",
    "check_last_entry",
    "check_rows",
    "check_text_column",
    "classify_units",
    "compact_result",
    "compute_blocking_keys",
    "compute_changes",
    "compute_course_subjects",
    "compute_embeddings",
    "compute_identities",
    "compute_similarity_vectors",
    "count_visible_nodes",
    "create_next_version",
    "create_unit_table",
    "detect_languages",
    "draw_sample",
    "estimate_accuracy",
    "estimate_cluster_count",
    "fill_empty_nodes",
    "filter_match_candidates",
    "find_duplicates",
    "find_edited_rows",
    "find_first_rows",
    "find_neighbour_rows",
    "find_subjects",
    "format_notes",
    "generate_slugs",
    "get_assignment_intervals",
    "get_decided_rows",
    "get_node_states",
    "had_text",
    "infer_base_version",
    "inherit_assignments",
    "iter_batches",
    "iter_pending_batches",
    "mark_pending_after_training",
    "name_nodes",
    "needs_training",
    "predict_batch",
    "predict_sample",
    "predict_subject_probabilities",
    "propose_subjects",
    "reclassify_units",
    "record_decisions",
    "record_fitted_nodes",
    "record_predictions",
    "redirect_emptied_nodes",
    "release_assignments",
    "release_undecided_units",
    "restore_previous_nodes",
    "select_classes",
    "select_default_encoder",
    "select_questions",
    "select_top_rows",
    "slugify",
    "split_by_language",
    "split_path",
    "suggest_refit",
    "train_model",
    "update_rows",
    "validate_name",
    "vectorize_names",
]
