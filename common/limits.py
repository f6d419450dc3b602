"""The documented limits, past which input is rejected."""

MAX_FIELD_LENGTH = 10_000_000  # characters
MAX_LINE_LENGTH = 100_000_000  # characters
MAX_NESTING_DEPTH = 100
MAX_QUERY_ROW_COUNT = 20_000_000
MAX_JSON_KEY_COUNT = 2_000  # distinct keys among the records of a table
MAX_SHEET_CELL_COUNT = 100_000_000  # from A1 to the last row and column
MAX_IN_MEMORY_BYTES = 2 * 10**9  # decompressed size of a file that is loaded whole
MAX_STREAMED_BYTES = 20 * 10**9  # decompressed size of a file that is streamed
MAX_FEED_BYTES = 100 * 10**6
MAX_COMPRESSION_RATIO = 500
MIN_RATIO_CHECK_BYTES = 50 * 10**6  # decompressed size above which MAX_COMPRESSION_RATIO applies

MAX_SUBJECT_COUNT = 500
MAX_KEY_TERM_COUNT = 5000
MAX_SEED_COUNT = 100  # of a selector comparison
MAX_NAME_LENGTH = 200  # characters of a node name
MAX_TREE_DEPTH = 8
MAX_SPLIT_PART_COUNT = 50
MAX_EMBEDDING_DIMENSIONS = 8192
MAX_SIMILAR_PAIR_COUNT = 50_000_000  # rows of the all-units table of `similar`
MAX_WORKBOOK_ROWS = 1_048_575  # Excel's limit, less the header
