from concurrent.futures import ThreadPoolExecutor

import pytest

import stilltrue
from tests.needs import NEEDS, no_models


def remember_with_the_real_screen():
    with stilltrue.open(":memory:") as store:
        store.remember("The door is red.")


def test_using_a_model_without_the_mark_is_a_failure():
    with pytest.raises(pytest.fail.Exception, match="uses a model"), no_models():
        remember_with_the_real_screen()


def test_it_is_a_failure_even_in_a_thread_whose_result_is_never_read():
    failure = pytest.raises(pytest.fail.Exception, match="uses a model")
    with failure, no_models(), ThreadPoolExecutor() as pool:
        pool.submit(remember_with_the_real_screen)


@pytest.mark.parametrize(("backend", "mark"), [("sqlite", "quick"), ("postgres", "postgres")])
def test_a_test_is_quick_unless_it_shows_a_need(request, backend, mark):
    assert {each.name for each in request.node.iter_markers()} & {*NEEDS, "quick"} == {mark}
