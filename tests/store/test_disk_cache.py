import os
import shutil

import pytest

from passlens.store import Store, disk_cache
from storing import add, noise


@pytest.fixture
def place(tmp_path):
    return (tmp_path / "data",)


def test_a_value_outlives_the_process_but_not_its_upload_or_the_code(store, place, monkeypatch):
    upload = add(store, b"x")
    store.cache.put(upload.id, "key", b"value")
    assert [Store(*place).cache.get(upload.id, key) for key in ("key", "other")] == [b"value", None]
    with monkeypatch.context() as patch:
        patch.setattr(disk_cache, "_code_version", lambda: "next")
        assert store.cache.get(upload.id, "key") is None
    store.remove(upload.id)
    assert not (store.cache.directory / upload.id).exists()


def test_a_damaged_deleted_or_unwritable_cache_only_misses(store):
    upload = add(store, b"x")
    store.cache.put(upload.id, "key", noise(1000))
    (file,) = (store.cache.directory / upload.id).iterdir()
    for damaged in file.read_bytes()[:500], b"":
        file.write_bytes(damaged)
        assert store.cache.get(upload.id, "key") is None
    shutil.rmtree(store.cache.directory)
    store.cache.put(upload.id, "key", b"again")
    assert store.cache.get(upload.id, "key") == b"again"
    shutil.rmtree(store.cache.directory)
    store.cache.directory.touch()
    store.cache.put(upload.id, "key", b"value")
    assert store.cache.get(upload.id, "key") is None


def test_pruning_takes_the_least_used_and_what_another_host_deleted(store, monkeypatch):
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 2500)
    upload, gone = add(store, b"x").id, "0" * 32
    for owner, key in (upload, "used"), (upload, "unused"), (gone, "key"):
        store.cache.put(owner, key, noise(1000))
    for path in store.cache.directory.rglob("*"):
        os.utime(path, (0, 0))
    store.cache.get(upload, "used")
    store.cache.put(upload, "new", noise(1000))
    assert [key for key in ("used", "unused", "new") if store.cache.get(upload, key)] == ["used", "new"]
    assert store.cache.get(gone, "key") is None
