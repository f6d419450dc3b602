import pytest

from microclust.corpora import connect_database


@pytest.fixture
def execute_sql(database):
    """A function that commits statements on `database`, and returns the rows of the last one."""

    def execute_statements(*statements):
        with connect_database(database) as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            rows = [tuple(row) for row in result] if result.returns_rows else None
            connection.commit()
        return rows

    yield execute_statements
    execute_statements("drop view if exists titles")  # it would keep `database` from dropping the tables
