import pytest

from microclust.corpora._text_arrays import BATCH_CHARACTERS, BATCH_ROWS, split_batches


@pytest.mark.parametrize(
    ("row_lengths", "expected_row_counts"),
    [
        ([], []),
        ([1] * BATCH_ROWS, [BATCH_ROWS]),
        ([1] * (BATCH_ROWS + 1), [BATCH_ROWS, 1]),
        ([BATCH_CHARACTERS, 1, 1, 1], [2, 2]),
    ],
)
def test_batch_ends_at_row_or_character_limit(row_lengths, expected_row_counts):
    assert [len(batch) for batch in split_batches(row_lengths, int)] == expected_row_counts
