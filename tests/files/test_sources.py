import io
import zipfile

import pytest

from kcdash import KcdashError
from kcdash.importing.files import uploads as sources
from kcdash.importing.files.uploads import unpack


def zip_of(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_zips_are_flattened_into_a_folder_that_is_then_removed(tmp_path):
    (tmp_path / "a.zip").write_bytes(
        zip_of({"../up.txt": "1", "x\\y.txt": "2", "in.zip": zip_of({"z": "3"})})
    )
    with unpack([tmp_path / "a.zip"]) as found:
        assert [(one.name, one.archive, one.read_bytes()) for one in found] == [
            ("../up.txt", "a.zip", b"1"),
            ("x/y.txt", "a.zip", b"2"),
            ("z", "in.zip", b"3"),
        ]
        (folder,) = {one.path.resolve().parent for one in found}
    assert not folder.exists()


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_ENTRIES", 2, "more than the limit of 2 files"),
        ("MAX_UNPACKED_GB", 1e-5, "unpacks to more"),
        ("MAX_FILE_GB", 1e-8, "over the limit"),
    ],
)
def test_limits_refuse_before_anything_is_unpacked(tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(sources, limit, value)
    (tmp_path / "a.zip").write_bytes(zip_of(dict.fromkeys("abc", "0" * 5000)))
    unpacked = []
    with (
        pytest.raises(KcdashError, match=message),
        unpack([tmp_path / "a.zip"], lambda *a: unpacked.append(a)),
    ):
        pass
    assert not unpacked


def test_zips_nest_only_so_deep(tmp_path):
    data = b"text"
    for _ in range(sources.MAX_NESTING + 1):
        data = zip_of({"inner.zip": data})
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(KcdashError, match="Unpack it first"), unpack([tmp_path / "a.zip"]):
        pass
