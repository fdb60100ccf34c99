import resource
import sqlite3
import stat
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from passlens.errors import StoreError
from passlens.store import Store
from passlens.store.database import FORMAT
from passlens.store.sqlite import uri_of
from storing import add, execute, noise


@pytest.fixture
def place(tmp_path):
    return (tmp_path / "data",)


def test_removing_gives_the_space_back_to_the_disk(store):
    empty = store.database.size()
    store.remove(add(store, noise(10 << 20)).id)
    assert store.database.size() == empty


def test_a_removed_upload_cannot_be_read_from_the_file(store):
    add(store, b"kept")
    store.remove(add(store, b"top-secret-op", "secret-name.mlir").id)
    assert b"secret-" not in store.database.path.read_bytes()


def test_only_its_owner_can_read_it(tmp_path):
    (tmp_path / "made-before").mkdir(mode=0o755)
    for name in "new/nested", "made-before":
        path = Store(tmp_path / name).database.path
        assert [stat.S_IMODE(one.stat().st_mode) for one in (path.parent, path)] == [0o700, 0o600]
    path.chmod(0o644)
    assert stat.S_IMODE(Store(path.parent).database.path.stat().st_mode) == 0o600


def test_a_newer_format_is_refused_untouched_even_by_a_running_process(store):
    execute(store, f"PRAGMA user_version={FORMAT + 1}")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in store.database.path.parent.iterdir()}
    for attempt in lambda: Store(store.database.path.parent), lambda: add(store, b"x"):
        with pytest.raises(StoreError, match="newer passlens"):
            attempt()
    assert {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in store.database.path.parent.iterdir()
    } == before


def test_a_file_that_is_no_database_is_named(store):
    store.database.path.write_text("not a database " * 100)
    with pytest.raises(StoreError, match="backup"):
        Store(store.database.path.parent)


def test_a_write_that_finds_no_room_leaves_no_half_entry(store):
    kept = add(store, b"kept")
    size, limits = store.database.size(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size + (1 << 20), limits[1]))
    try:
        with pytest.raises(StoreError, match="space"):
            add(store, noise(8 << 20))
        assert store.uploads() == [kept]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert store.database.size() == size


def test_a_path_on_a_windows_share_gives_a_uri_that_sqlite_takes(tmp_path):
    assert uri_of(PureWindowsPath(r"C:\My data\s")) == "file:///C:/My%20data/s?mode=rw"
    assert uri_of(PureWindowsPath(r"\\host\share\s")) == "file:////host/share/s?mode=rw"
    # Here the same two slashes name a local path, so SQLite itself can judge the form.
    (tmp_path / "é?#%").touch()
    with closing(sqlite3.connect(uri_of(PureWindowsPath(f"/{tmp_path}/é?#%")), uri=True)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (0,)
