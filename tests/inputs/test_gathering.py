import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest

from passlens.errors import InputError, LimitError
from passlens.inputs import InputFile, files, gather, gathering, unpack
from passlens.inputs.zstandard import zstd


def tar_of(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname, data = tarfile.SYMTYPE, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tar_gz_of(members):
    return gzip.compress(tar_of(members))


def contents(found):
    return {file.name: file.data[:] for file in found}


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd.compress])
def test_compression_is_told_by_content(compress):
    assert contents(unpack(InputFile("plain.mlir", compress(b"module {}")))) == {"plain.mlir": b"module {}"}


@pytest.mark.parametrize("pack", [tar_of, tar_gz_of, zip_of])
def test_an_archive_gives_its_members_unpacked_and_without_hidden_ones(pack):
    members = {"./d/a": b"1", "d/b.gz": gzip.compress(b"2"), "d/._a": b"x", "__MACOSX/d/a": b"x"}
    assert contents(unpack(InputFile("dumps", pack(members)))) == {"d/a": b"1", "d/b.gz": b"2"}


def test_names_in_an_archive_are_never_written_or_followed(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (tmp_path / "private").write_text("secret")
    monkeypatch.chdir(tmp_path / "work")
    archive = tar_of({"../up": b"1", "link": str(tmp_path / "private")})
    assert contents(unpack(InputFile("a.tar", archive))) == {"up": b"1", "link": b""}
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["private", "work"]


@pytest.mark.parametrize("pack", [tar_gz_of, zip_of, lambda members: gzip.compress(b"".join(members.values()))])
def test_unpacked_size_is_limited(pack):
    with pytest.raises(LimitError, match=r"big: comes to more than 1 MiB"):
        unpack(InputFile("big", pack({"a": bytes(600_000), "b": bytes(600_000)})), max_bytes=1 << 20)


def test_the_number_of_files_is_limited(monkeypatch):
    monkeypatch.setattr(gathering, "MAX_FILES", 3)
    with pytest.raises(LimitError, match="more than 3 files"):
        unpack(InputFile("many", zip_of({str(n): b"" for n in range(4)})))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd.compress])
def test_a_cut_off_compressed_file_says_so(compress):
    text = os.urandom(1_000_000).hex().encode()
    (file,) = unpack(InputFile("log", compress(text)[:-20_000]))
    assert file.name == "log (cut off)"
    assert len(file.data) > len(text) / 2
    assert text.startswith(bytes(file.data))


@pytest.mark.parametrize("pack", [tar_gz_of, zip_of])
def test_a_cut_off_archive_is_an_error(pack):
    data = pack({"a": os.urandom(50_000)})
    with pytest.raises(InputError, match="dumps: cannot be unpacked"):
        unpack(InputFile("dumps", data[: len(data) // 2]))


def test_what_does_not_fit_in_memory_reads_back_from_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MEMORY_BYTES", 10)
    members = {name: name.encode() * size for name, size in zip("abcd", (5, 70_000, 0, 9), strict=True)}
    for name, data in members.items():
        (tmp_path / name).write_bytes(data)
    assert contents(unpack(InputFile("a.zip", zip_of(members)))) == contents(gather(str(tmp_path))) == members


def test_a_directory_leaves_out_a_saved_models_weights_and_keeps_a_bad_archive(tmp_path):
    for name in ("m/saved_model.pb", "m/fingerprint.pb", "m/variables/variables.data", "variables/kept", ".git/HEAD"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"x")
    (tmp_path / "bad.gz").write_bytes(gzip.compress(b"text")[:12])
    assert sorted(contents(gather(str(tmp_path)))) == ["bad.gz (cut off)", "m/saved_model.pb", "variables/kept"]


def test_a_missing_path_and_an_empty_directory_are_named(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        gather(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="holds no files"):
        gather(str(tmp_path))


def test_a_name_that_the_locale_could_not_decode_is_printable():
    assert InputFile("caf\udcc3\udca9 \udcff.mlir", b"").name == "café \ufffd.mlir"
