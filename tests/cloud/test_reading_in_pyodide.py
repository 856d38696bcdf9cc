from tests.drafts import cases


def test_every_case_is_read_in_the_worker_as_it_is_here(worker):
    worker.mount(cases)
    assert worker.run_python("from tests.drafts.cases import mismatches\nmismatches()") == []
