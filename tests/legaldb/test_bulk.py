from legaldb.bulk import batches, in_parallel


def test_batches_close_when_their_weight_reaches_the_limit():
    assert list(batches(["aaa", "b", "cc", "d"], 3, len)) == [["aaa"], ["b", "cc"], ["d"]]


def test_worker_processes_keep_the_order_of_their_jobs(settings):
    settings.ININ_PROCESSES = 2
    assert list(in_parallel(abs, range(0, -30, -1))) == list(range(30))
