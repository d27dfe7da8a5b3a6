"""The command replaces only what it wrote, and writes whole or not at all."""

import errno
import json
from hashlib import sha256
from pathlib import Path

import pytest

from analytic_check import InputError
from analytic_check.folders import manifest_of, write_folder

OLD = {"index.html": b"old", "steps/gone.html": b"gone", "steps/kept.html": b"old"}
NEW = {"index.html": b"new", "steps/kept.html": b"new", "pictures/1.svg": b"new"}


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() if p.is_file() else None for p in folder.rglob("*")}


def test_a_foreign_folder_is_refused(report, out, capsys):
    out.mkdir()
    (out / "index.html").write_text("mine")
    assert report() == 2
    assert "did not write it" in capsys.readouterr().err
    assert contents(out) == {"index.html": b"mine"}


@pytest.mark.parametrize("name", ["", "file", "file/site", "n" * 300, "nul\0"])
def test_a_bad_destination_is_an_input_error(report, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("mine")
    before = contents(tmp_path)
    assert report(to=name) == 2
    assert contents(tmp_path) == before


def test_the_current_folder_and_a_deep_new_one_will_do(out, monkeypatch):
    out.mkdir()
    monkeypatch.chdir(out)
    for content in (OLD, NEW):
        write_folder(".", content)
        assert Path("index.html").read_bytes() == content["index.html"]
    write_folder("a/b/c", NEW)
    assert Path("a/b/c/index.html").read_bytes() == b"new"


def test_a_second_run_drops_stale_pages_and_keeps_added_files(out):
    write_folder(out, OLD)
    (out / "steps" / "notes.txt").write_text("mine")
    write_folder(out, NEW)
    found = {name: content for name, content in contents(out).items() if content and name != manifest_of("site")}
    assert found == {**NEW, "steps/notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "steps/gone.html", "pictures/1.svg", "pictures", manifest_of("site")])
def test_a_file_of_the_users_in_the_way_stops_the_run(out, name):
    write_folder(out, OLD)
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_text("mine")
    before = contents(out)
    with pytest.raises(InputError, match=name):
        write_folder(out, NEW)
    assert contents(out) == before


def test_nothing_is_written_through_a_link(out, tmp_path):
    write_folder(out, OLD)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (out / "pictures").symlink_to(elsewhere)
    with pytest.raises(InputError, match="in the way"):
        write_folder(out, NEW)
    assert not contents(elsewhere)


def test_a_list_of_files_cannot_reach_outside(out, tmp_path):
    write_folder(out, OLD)
    (tmp_path / "mine").write_text("mine")
    (out / manifest_of("site")).write_text(json.dumps({"files": {"../mine": sha256(b"mine").hexdigest()}}))
    with pytest.raises(InputError):
        write_folder(out, NEW)
    assert (tmp_path / "mine").read_text() == "mine"


@pytest.mark.parametrize(
    ("earlier", "method", "calls"),
    [(None, "write_bytes", 2), (None, "rename", 0), (OLD, "write_bytes", 2), *((OLD, "rename", n) for n in range(8))],
)
def test_a_full_disk_leaves_everything_as_it_was(tmp_path, monkeypatch, earlier, method, calls):
    out = tmp_path / "deep" / "out"
    if earlier:
        write_folder(out, earlier)
    before, real, countdown = contents(tmp_path), getattr(Path, method), iter(range(calls, -99, -1))

    def failing(*arguments):
        if next(countdown) == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(Path, method, failing)
    with pytest.raises(InputError, match="No space"):
        write_folder(out, NEW)
    assert contents(tmp_path) == before
