"""What holds for a store in either database."""

import pickle
import subprocess
import sys
import time
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passlens.errors import NotFoundError, StoreError
from passlens.inputs import InputFile
from passlens.store import Store, reading, uploads
from storing import HEADER, add, blob_bytes, contents, execute, noise


def test_bytes_names_times_and_sides_come_back_in_another_process_lifetime(store, place):
    sides = [[("z/é:{1}.mlir", b"\xff\x00\r\n", 1.25), ("a", b"", None)], [("../b", noise(17 << 20), 3.0)]]
    upload = store.add([[InputFile(*file) for file in side] for side in sides], "title", "pair", 2)
    reopened = Store(*place)
    assert contents(reopened, upload) == sides
    assert reopened.uploads() == [upload]
    assert upload.size == 4 + (17 << 20) + 1


def test_any_mix_of_headers_and_bytes_comes_back(store):
    parts = st.sampled_from([HEADER % 1, HEADER[:-1], b"\n", b"Dumped Graph to (stderr)\n"]) | st.binary(max_size=9)

    @settings(max_examples=40, deadline=None, derandomize=True)
    @given(st.lists(parts).map(b"".join), st.integers(0, 99), st.integers(0, 99))
    def check(data, start, length):
        upload = add(store, data)
        assert store.sides(upload.id)[0][0].read(start, start + length) == data[start : start + length]
        assert contents(store, upload) == [[("a.mlir", data, None)]]

    check()


def test_identical_dumps_are_stored_once_within_a_log_and_across_uploads(store):
    dump = noise(1 << 20)
    add(store, b"".join(HEADER % index + dump for index in range(20)))
    add(store, HEADER % 99 + dump)
    assert 0.9 < blob_bytes(store) / len(dump) < 1.2


def test_ids_do_not_follow_from_the_content(store, tmp_path):
    ids = {add(store, b"x").id, add(store, b"x").id, add(Store(tmp_path / "other"), b"x").id}
    assert [len(bytes.fromhex(id)) for id in ids] == [16, 16, 16]


def test_reuse_finds_the_same_input_under_another_path_and_time_and_keeps_its_new_name(store):
    first = add(store, b"x", "a.mlir", 1)
    store.rename(first.id, "mine")
    others = [add(store, b"y", "a.mlir", reuse=True), add(store, b"x", "b.mlir", reuse=True)]
    again = add(store, b"x", "../out/a.mlir", 2, reuse=True)
    assert (again.id, again.title) == (first.id, "mine")
    assert store.uploads() == [again, *reversed(others)]


def test_reuse_tells_apart_directories_whose_times_give_another_order(store):
    def directory(*times):
        files = [InputFile(name, b"x", time) for name, time in zip("ab", times, strict=True)]
        return store.add([files], "dumps", "pipeline", 2, reuse=True).id

    assert directory(1, 2) == directory(5, 9) != directory(2, 1)


def test_removing_frees_the_space_but_keeps_what_others_share(store):
    data = noise(1 << 20)
    first, second = add(store, data), add(store, data)
    store.remove(first.id)
    assert contents(store, second) == [[("a.mlir", data, None)]]
    store.remove(second.id)
    assert blob_bytes(store) == 0
    with pytest.raises(NotFoundError):
        store.get(second.id)


def test_an_upload_is_whole_though_the_blob_it_counted_on_was_just_removed(store, monkeypatch):
    pending, pack = [add(store, b"shared").id], uploads.Packed

    def pack_then_remove(*args):
        packed = pack(*args)
        if pending:
            store.remove(pending.pop())
        return packed

    monkeypatch.setattr(uploads, "Packed", pack_then_remove)
    assert contents(store, add(store, b"shared")) == [[("a.mlir", b"shared", None)]]


def test_one_dump_is_read_without_unpacking_the_others(store, monkeypatch):
    dumps, unpacked, unpack = [noise(1000, seed) for seed in range(20)], [], reading.unpacked
    log = b"".join(HEADER % 0 + dump for dump in dumps)
    monkeypatch.setattr(reading, "unpacked", lambda *args: unpacked.append(unpack(*args)) or unpacked[-1])
    ((file,),) = store.sides(add(store, log).id)
    start = log.index(dumps[7])
    assert (file.read(start, start + 1001), unpacked) == (dumps[7], [dumps[7]])


def test_a_file_never_gets_the_bytes_of_an_upload_that_took_its_place(store):
    upload = add(store, b"first")
    ((file,),) = store.sides(upload.id)
    store.remove(upload.id)
    add(store, b"other")
    with pytest.raises(NotFoundError):
        file.read(0, 5)


def test_an_upload_with_a_lifetime_goes_on_time_and_is_never_reused(store, monkeypatch):
    passing = add(store, noise(1000), lifetime=timedelta(hours=1))
    lasting = add(store, b"lasting")
    assert (round((passing.expires - passing.added).total_seconds()), lasting.expires) == (3600, None)
    assert store.remove(add(store, noise(1000), reuse=True).id).id != passing.id
    assert store.uploads() == [lasting, passing]
    monkeypatch.setattr(time, "time", lambda: passing.expires.timestamp() + 1)
    assert (store.uploads(), store.count()) == ([lasting], 1)
    with pytest.raises(NotFoundError, match="expired"):
        store.get(passing.id)
    add(store, b"next")
    assert blob_bytes(store) < 100


def test_attachments_belong_to_one_upload_and_go_with_it(store):
    upload, other = add(store, b"a"), add(store, b"b")
    (attached,) = {store.attach(upload.id, "times.csv", b"\0values") for _ in range(2)}
    assert store.attachments(upload.id) == {attached: "times.csv"}
    assert store.attachment(upload.id, attached) == b"\0values"
    with pytest.raises(NotFoundError):
        store.attachment(other.id, attached)
    store.remove(upload.id)
    assert execute(store, "SELECT id FROM attachments") == []


def test_text_that_a_database_would_refuse_does_no_harm(store):
    assert add(store, b"x", "a\0'?%s.mlir").title == "a '?%s.mlir"
    for attempt in store.get, store.sides, lambda upload_id: store.rename(upload_id, "title"):
        with pytest.raises(NotFoundError):
            attempt("\0")


def test_a_damaged_blob_is_named(store):
    upload = add(store, noise(1000))
    ((blob,),) = execute(store, "SELECT zstd FROM blobs")
    execute(store, "UPDATE blobs SET zstd = ?", blob[:99] + b"xy" + blob[101:])
    with pytest.raises(StoreError, match="damaged"):
        contents(store, upload)


def test_a_store_can_be_handed_to_a_worker(store):
    upload = add(store, b"x")
    assert pickle.loads(pickle.dumps(store)).get(upload.id) == upload


PRELUDE = """
import os, signal, sys
from pathlib import Path
from passlens.inputs import InputFile
from passlens.store import Store, writing
store = Store(Path(sys.argv[1]), sys.argv[2])
"""


def test_a_kill_in_the_middle_of_a_write_keeps_what_was_acknowledged_and_nothing_else(store, place):
    script = f"""{PRELUDE}
store.add([[InputFile("a", b"first")]], "acknowledged", "graph", 1)
insert = writing._insert_files
writing._insert_files = lambda *args: (insert(*args), os.kill(os.getpid(), signal.SIGKILL))
store.add([[InputFile("b", os.urandom(8 << 20))]], "interrupted", "graph", 1)
"""
    assert subprocess.run([sys.executable, "-c", script, *place]).returncode == -9
    (upload,) = store.uploads()
    assert contents(store, upload) == [[("a", b"first", None)]]
    assert blob_bytes(store) < 100


def test_processes_that_start_together_share_one_store_and_one_token(place):
    script = f"""{PRELUDE}
for index in range(10):
    store.remove(store.add([[InputFile("a", b"%d" % index)]], "passing", "graph", 1).id)
    store.add([[InputFile("a", b"%d" % index)]], str(index), "graph", 1)
print(store.secret("token"))
"""
    command = [sys.executable, "-c", script, *place]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    tokens = {process.communicate()[0].strip() for process in processes}
    store = Store(*place)
    assert tokens == {store.secret("token")}
    assert [contents(store, one)[0][0][1].decode() == one.title for one in store.uploads()] == [True] * 40
