"""Notes that tell the user how far to trust a fit, and what could improve it."""

from .. import clustering, taxonomy
from ..common import format_examples
from ..taxonomy import NO_NODE, DecisionSource, Fit, Result
from ._settings import Options

MIN_RELIABLE_TEXT_COUNT = 20
MIN_TEXT_COUNT_FOR_ENCODER = 100
MAX_SHORT_TEXT_TERMS = 5  # per unit, as in bare titles
MAX_SMALL_NODE_SIZE = 3


def describe_fits(result: Result, fits: list[Fit], options: Options) -> list[str]:
    notes = []
    for fit, diagnostics in zip(fits, result.diagnostics, strict=True):
        scores, qualifier = diagnostics.scores, f" in {diagnostics.language.capitalize()}" if len(fits) > 1 else ""
        if len(scores) > 2:
            best = clustering.select_cluster_count(scores)
            others = [
                str(count) for count in sorted(scores, key=scores.__getitem__, reverse=True) if count not in (1, best)
            ]
            notes.append(
                f"Found {best} subjects{qualifier}; next came {' and '.join(others[:2])}. "
                "Choose another number with --clusters."
            )
        is_weak = diagnostics.clarity < clustering.MIN_CLARITY
        if is_weak and not fit.clusters.seeded_subjects and options.cluster_count != 1:
            notes.append(f"The subjects{qualifier} are weak: the text shows no clear clusters. Check them before use.")
    return notes


def suggest_encoder(fits: list[Fit]) -> list[str]:
    features, text_count = fits[0].features, len(fits[0].units)
    if features.corpus.embeddings.size or text_count < MIN_TEXT_COUNT_FOR_ENCODER:
        return []
    is_short = features.corpus.tfidf.nnz < MAX_SHORT_TEXT_TERMS * text_count
    if len(fits) > 1 or is_short or not clustering.is_subject_list_applicable(features):
        return ["The texts are short or not all English, so --encoder would probably cluster them much better."]
    return []


def suggest_refit(fits: list[Fit], options: Options) -> list[str]:
    notes = []
    for fit in fits:
        # A refit would follow labels and a taxonomy file, and so change little.
        is_supervised = (fit.units["decision_source"] == DecisionSource.LABEL).any() or fit.tree.get_taxonomy_file_ids()
        if fit.clusters.seeded_subjects and not is_supervised:
            notes += taxonomy.suggest_refit(fit, bool(options.cluster_count), options.seed)
    return notes


def describe_subject_count(result: Result, options: Options) -> list[str]:
    notes, count = [], result.tree.count_subjects(result.units["node"])
    if options.cluster_count not in (None, count):
        notes.append(f"To keep your labels and edits, there are {count} subjects instead of {options.cluster_count}.")
    if result.units["text_hash"].nunique() < MIN_RELIABLE_TEXT_COUNT:
        notes.append(f"With fewer than {MIN_RELIABLE_TEXT_COUNT} distinct texts, the subjects are unreliable.")
    return notes


def describe_taxonomy_coverage(result: Result) -> list[str]:
    tree, nodes = result.tree, taxonomy.build_node_table(result)
    sizes = nodes["units"][nodes.index.isin(tree.get_taxonomy_file_ids())]
    small_sizes = sizes[sizes.between(1, MAX_SMALL_NODE_SIZE)]
    new_subjects = nodes[(nodes["parent"] == NO_NODE) & ~nodes.index.isin(tree.get_curated_ids())]
    examples = {
        "No units were assigned to": list(map(tree.format_path, sizes.index[sizes == 0])),
        "Few units were assigned to": [
            f"{tree.format_path(node_id)} ({size})" for node_id, size in small_sizes.items()
        ],
        "Units that fit none of your names form new subjects, which --closed prevents": [
            f"{node.name} ({node.units:,})" for node in new_subjects.itertuples()
        ],
    }
    return [f"{label}: {format_examples(names, 20)}." for label, names in examples.items() if names]
