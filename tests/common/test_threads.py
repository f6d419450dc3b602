from threadpoolctl import threadpool_info, threadpool_limits

from microclust.common import limit_blas_threads


def get_blas_thread_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_limit_lifted_after_last_block_exits():
    with threadpool_limits(2):
        first, second = limit_blas_threads(), limit_blas_threads()
        assert (first.__enter__(), second.__enter__()) == (2, 2)
        first.__exit__(None, None, None)
        assert get_blas_thread_counts() == {1}
        second.__exit__(None, None, None)
        assert get_blas_thread_counts() == {2}
