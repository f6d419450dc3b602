import pytest

from tests.taxonomy.helpers import make_tree


@pytest.fixture
def tree():
    return make_tree()
