"""Putting bytes into a store, and looking at what it holds."""

import random

from passlens.inputs import InputFile

HEADER = b"// -----// IR Dump After Pass%d (pass) //----- //\n"


def noise(size, seed=0):
    return random.Random(seed).randbytes(size).replace(b"\n", b" ") + b"\n"


def add(store, data, name="a.mlir", mtime=None, **options):
    return store.add([[InputFile(name, data, mtime)]], name, "graph", 1, **options)


def contents(store, upload):
    return [[(file.name, bytes(file.data), file.mtime) for file in side] for side in store.sides(upload.id)]


def execute(store, statement, *parameters):
    with store.database.transaction("write") as db:
        rows = db.execute(statement, parameters)
        return list(rows) if rows.description else None


def blob_bytes(store):
    return execute(store, "SELECT coalesce(sum(length(zstd)), 0) FROM blobs")[0][0]
