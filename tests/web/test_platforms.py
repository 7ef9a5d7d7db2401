"""What Windows does differently, as far as it can be acted out elsewhere."""

import io
import mimetypes
import os
import subprocess
import sys

import pytest
from sites import Site
from studies import QUICK, make_data

from wuglab.cli import main
from wuglab.errors import InputError
from wuglab.study import Store


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "study.db", make_data(), **QUICK) as store:
        yield store


def test_a_link_survives_output_in_a_small_code_page(store):
    command = [sys.executable, "-m", "wuglab", "study", "invite", store.path, "Łucja"]
    run = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert run.returncode == 0 and store.people.identify(run.stdout.decode("cp1252").split("#")[1].strip())


def test_a_link_that_cannot_be_shown_is_not_saved(store, monkeypatch):
    class Full(io.StringIO):
        def flush(self):
            raise OSError("no space left")

    monkeypatch.setattr(sys, "stdout", Full())
    with pytest.raises(SystemExit, match="no space"):
        main(["study", "invite", str(store.path), "anna"])
    assert not store.people.annotators()


def test_scripts_and_styles_keep_their_type_whatever_the_registry_says(tmp_path, monkeypatch):
    client = Site(tmp_path / "study.db", make_data()).client()
    mimetypes.init()
    for name, kind in (("annotate.js", "text/javascript"), ("style.css", "text/css")):
        monkeypatch.setitem(mimetypes.types_map, os.path.splitext(name)[1], "text/plain")
        assert mimetypes.guess_type(name)[0] == "text/plain"
        assert client.get(f"/static/{name}").headers["content-type"].startswith(kind)
    assert client.get("/static/absent.js").status_code == 404


def test_the_planner_never_waits_on_its_input_and_ends_with_its_reader(store):
    command = [sys.executable, "-m", "wuglab.study.live.worker", store.path]
    source, sink = os.pipe()
    os.write(sink, b"unread")
    with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE) as planner:
        try:
            assert len(planner.stdout.read(3)) == 3 and planner.poll() is None
            planner.stdout.close()
            assert planner.wait(30) == 0
        finally:
            planner.kill()
    os.close(sink)
    with open(source, "rb") as rest:
        assert rest.read() == b"unread"


def test_an_old_sqlite_is_named(store, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 31, 1))
    with pytest.raises(InputError, match=r"SQLite 3\.35"):
        Store(store.path)
