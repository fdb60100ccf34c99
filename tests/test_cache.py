import time
import weakref
from concurrent.futures import ThreadPoolExecutor

from passlens.cache import Cache


class Value:
    def __init__(self, size):
        self.size = size


def put(cache, key, size, *holds, keep=True):
    return cache.get(key, lambda: Value(size), lambda value: value.size, holds, keep)


def kept(references):
    return "".join(key for key, reference in references.items() if reference() is not None)


def test_threads_that_ask_together_get_one_value():
    cache = Cache(100)

    def ask(_):
        return cache.get("a", lambda: time.sleep(0.02) or Value(1), lambda _: 1)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, range(8)))) == 1


def test_the_least_recently_used_is_freed():
    cache = Cache(100)
    values = {key: weakref.ref(put(cache, key, 40)) for key in "abac"}
    assert (kept(values), cache.size) == ("ac", 80)


def test_what_a_value_holds_is_counted_once_and_leaves_after_it():
    cache = Cache(100)
    values = {"m": weakref.ref(put(cache, "m", 50))}
    values |= {key: weakref.ref(put(cache, key, 20, values["m"]())) for key in "abc"}
    assert (kept(values), cache.size) == ("mbc", 90)
    put(cache, "other", 70)
    assert (kept(values), cache.size) == ("", 70)


def test_a_pair_beyond_the_budget_stays_with_its_diff_until_something_else_is_made():
    cache = Cache(100)
    before, after = put(cache, "a", 500), put(cache, "b", 500)
    values = {"a": weakref.ref(before), "d": weakref.ref(put(cache, "d", 500, before, after))}
    del before, after
    put(cache, "a", 500)
    assert (kept(values), cache.size) == ("ad", 1500)
    put(cache, "other", 500)
    assert (kept(values), cache.size) == ("", 500)


def test_a_value_that_grew_is_weighed_again():
    cache = Cache(100)
    put(cache, "a", 1).size = 30
    put(cache, "a", 1)
    assert cache.size == 30


def test_a_value_that_is_not_kept_is_shared_while_it_lives():
    cache = Cache(100)
    value = put(cache, "a", 10, keep=False)
    assert (put(cache, "a", 10, keep=False) is value, cache.size) == (True, 0)


def test_forgetting_takes_along_all_that_holds_the_value():
    cache = Cache(100)
    document = put(cache, "d", 0)
    values = {"m": weakref.ref(put(cache, "m", 10, document)), "x": weakref.ref(put(cache, "x", 10))}
    values["t"] = weakref.ref(put(cache, "t", 10, values["m"]()))
    cache.forget("d")
    assert (kept(values), cache.size) == ("x", 10)
