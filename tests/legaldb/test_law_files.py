import io
import tarfile
import zipfile
from datetime import date

import pytest

from legaldb import law_files as module
from legaldb.law_files import LawFile, Revision, count_law_files, law_files
from tests.legaldb.builders import ACT

FILES = {"a/one.xml": b"<one/>", "b/TWO.XML": b"<two/>"}
CLUTTER = {"all_law_list.csv": b"x", "__MACOSX/a/._one.xml": b"\0\5", ".DS_Store": b"x", "a/pict/1.jpg": b"x"}


def pack(path, files):
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    elif path.suffix:
        compression = {".tar": "", ".tgz": "gz"}.get(path.suffix, path.suffix[1:])
        with tarfile.open(path, f"w:{compression}") as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    else:
        path.mkdir()
        for name, data in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
    return path


def found(*paths):
    return [file.xml if isinstance(file, LawFile) else str(file) for file in law_files(paths)]


@pytest.mark.parametrize("name", ["法令 一式", "a.zip", "A.ZIP", "a.tar", "a.tgz", "a.tar.gz", "a.tar.xz", "a.tar.bz2"])
def test_every_container_gives_its_xml_and_nothing_else(tmp_path, name):
    assert found(pack(tmp_path / name, FILES | CLUTTER)) == list(FILES.values())


def test_archives_in_a_folder_are_opened_and_counted(tmp_path):
    folder = pack(tmp_path / "laws", FILES)
    pack(folder / "more.zip", FILES | CLUTTER)
    assert len(found(folder)) == count_law_files([folder]) == 4
    assert count_law_files([pack(tmp_path / "a.tar", FILES)]) is None


def test_a_windows_zip_with_backslashes_and_cp932_names(tmp_path):
    path = pack(tmp_path / "a.zip", {f"XXXX\\{ACT}.xml": b"<one/>"})
    path.write_bytes(path.read_bytes().replace(b"XXXX", "別表".encode("cp932")))
    assert [(file.xml, file.revision.law_id) for file in law_files([path])] == [(b"<one/>", ACT)]


@pytest.mark.parametrize(
    ("name", "revision"),
    [
        (f"x/{ACT}_20250601_504AC0000000068.xml", Revision(ACT, date(2025, 6, 1), "504AC0000000068")),
        (f"{ACT.lower()}_20250601_504ac0000000068 (1).XML", Revision(ACT, date(2025, 6, 1), "504AC0000000068")),
        (f"星空保全法_{ACT}.xml", Revision(ACT)),
        (f"{ACT}_20251399.xml", Revision(ACT)),
        ("427RJNJ09017142.xml", Revision("427RJNJ09017142")),
        ("星空保全法.xml", Revision()),
    ],
)
def test_what_a_file_name_says(name, revision):
    assert LawFile(name, b"").revision == revision


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("empty", CLUTTER, "the folder holds no XML file"),
        ("a.zip", CLUTTER, "the archive holds no XML file"),
        ("a.tar", CLUTTER, "the archive holds no XML file"),
        ("a.zip", {"inner.zip": b"PK"}, "an archive inside an archive"),
    ],
)
def test_a_container_without_laws_says_so(tmp_path, name, files, message):
    (problem,) = found(pack(tmp_path / name, files))
    assert name in problem
    assert message in problem


def test_a_missing_path_is_named_and_the_rest_go_on(tmp_path):
    missing = tmp_path / "missing.xml"
    assert found(missing, pack(tmp_path / "laws", FILES)) == [f"{missing}: no such file or folder", *FILES.values()]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.tar.xz"])
def test_an_interrupted_download_is_named(tmp_path, name):
    path = pack(tmp_path / name, FILES)
    path.write_bytes(path.read_bytes()[:60])
    assert found(path)[-1].startswith(f"{path}: cannot be read")


def test_a_damaged_member_does_not_stop_its_zip(tmp_path):
    path = pack(tmp_path / "a.zip", FILES)
    path.write_bytes(path.read_bytes().replace(b"<one/>", b"<eno/>"))
    problem, second = found(path)
    assert problem.startswith(f"{path}/a/one.xml: cannot be read")
    assert second == b"<two/>"


@pytest.mark.parametrize("name", ["folder", "a.zip", "a.tar.gz"])
def test_an_oversized_law_is_refused_and_the_rest_go_on(tmp_path, monkeypatch, name):
    monkeypatch.setattr(module, "MAX_FILE_BYTES", 1 << 20)
    problem, *rest = found(pack(tmp_path / name, {"0.xml": b" " * (2 << 20)} | FILES))
    assert problem.endswith("0.xml: larger than the limit of 1 MB for one law")
    assert rest == list(FILES.values())


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
@pytest.mark.parametrize(("limit", "message"), [("MAX_MEMBERS", "entries"), ("MAX_ARCHIVE_BYTES", "unpacks to more")])
def test_an_oversized_archive_is_refused(tmp_path, monkeypatch, name, limit, message):
    monkeypatch.setattr(module, limit, 0)
    (problem,) = found(pack(tmp_path / name, FILES))
    assert message in problem
