"""Builders of small trees and results, without fitting."""

import pandas as pd

from microclust.corpora import Catalog
from microclust.taxonomy import ASSIGNMENT_DEFAULTS, Result, Tree, compute_identities, create_unit_table

MATHS, ARTS, ALGEBRA, GEOMETRY, MUSIC = range(5)


def make_tree():
    """Return the tree of Maths > Algebra, Maths > Geometry and Arts > Music, with generated names."""
    tree = Tree()
    tree.add_node(generated_name="Maths")
    tree.add_node(generated_name="Arts")
    tree.add_node(MATHS, generated_name="Algebra")
    tree.add_node(MATHS, generated_name="Geometry")
    tree.add_node(ARTS, generated_name="Music")
    return tree


def make_texts(**columns):
    """Return a catalog's units with the given role columns. The other roles are empty."""
    table = pd.DataFrame(columns)
    defaults = Catalog.from_data(["placeholder"] * len(table)).units.assign(id="", title="")
    return defaults.assign(**table)


def make_units(nodes, **columns):
    """Return a unit in each of `nodes`. By default, unit i has the key i, the id "ui" and the title "Title i"."""
    keys = columns.pop("key", range(len(nodes)))
    texts = make_texts(id=[f"u{key}" for key in keys], title=[f"Title {key}" for key in keys])
    units = compute_identities(texts).assign(key=keys, **ASSIGNMENT_DEFAULTS).assign(node=nodes, confidence=0.5)
    dtypes = create_unit_table().dtypes
    return units.assign(**columns).astype(dtypes)[dtypes.index]


def make_result(nodes, tree=None, **columns):
    return Result(tree or make_tree(), units=make_units(nodes, **columns))
