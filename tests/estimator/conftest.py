import pytest


@pytest.fixture
def catalog(cli_runner):
    """Three subjects of the sample catalog, with a non-contiguous index."""
    return cli_runner.three_subjects
