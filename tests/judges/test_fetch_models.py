"""The list of public models, and the script that fetches them, against a server on this machine."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from real_models import LIST, LISTINGS, PROJECT, real

COMMIT = "1" * 40
CUBE = b"#VRML V1.0 ascii\r\nCube { }"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(unquote(self.path))
        content = self.server.files.get(unquote(self.path))
        if content is None:
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {}
        server.requests = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def python(models, *arguments, required=""):
    variables = {"WRLCONV_MODELS": str(models), "WRLCONV_REQUIRE_MODELS": required, "no_proxy": "127.0.0.1"}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=PROJECT, env=os.environ | variables, capture_output=True, text=True)


def fetch(server, models, *arguments):
    return python(models, "tests/fetch_models.py", "--server", f"http://127.0.0.1:{server.server_port}", *arguments)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def list_of_cubes(folder, *names, commit=COMMIT):
    rows = [f"set/{name}\tme/cubes\t{commit}\t{name}\t{hashlib.sha256(CUBE).hexdigest()}\tMIT" for name in names]
    (folder / "list.tsv").write_text("\n".join([LIST.read_text().splitlines()[0], *rows]))
    return folder / "list.tsv"


def test_only_a_file_with_the_listed_hash_is_kept_and_a_second_run_fetches_the_rest(server, tmp_path):
    models = tmp_path / "models"
    listing = list_of_cubes(tmp_path, "a #1 é%.wrl", "changed.wrl", "gone.wrl")
    start = f"/me/cubes/{COMMIT}"
    server.files = {f"{start}/a #1 é%.wrl": CUBE, f"{start}/changed.wrl": CUBE + b" "}
    run = fetch(server, models, "--list", listing)
    assert run.returncode == 1
    assert "changed.wrl: the content does not have the listed hash" in run.stderr
    assert "gone.wrl: HTTP Error 404" in run.stderr
    assert files_in(models) == {"set/a #1 é%.wrl": CUBE}

    server.requests.clear()
    server.files = {f"{start}/changed.wrl": CUBE, f"{start}/gone.wrl": CUBE}
    (models / "set/gone.wrl").write_bytes(CUBE[:5])
    assert fetch(server, models, "--list", listing).returncode == 0
    assert sorted(server.requests) == sorted(server.files)
    assert list(files_in(models).values()) == [CUBE] * 3


def test_a_file_without_a_commit_is_not_asked_for(server, tmp_path):
    listing = list_of_cubes(tmp_path, "a.wrl", commit="")
    assert "1 more have no repository" in fetch(server, tmp_path, "--list", listing).stdout
    assert "nothing named se" in fetch(server, tmp_path, "--list", listing, "se").stderr
    assert server.requests == []


def test_every_listed_model_is_fetched_as_it_is_here(server, tmp_path):
    folders = {name: real(name) for name in {listing.name.split("/")[0] for listing in LISTINGS}}
    expected = {}
    for listing in filter(lambda listing: listing.commit, LISTINGS):
        folder, _, rest = listing.name.partition("/")
        expected[listing.name] = (folders[folder] / rest).read_bytes()
        server.files[f"/{listing.repository}/{listing.commit}/{listing.path}"] = expected[listing.name]
    run = fetch(server, tmp_path)
    assert run.returncode == 0, run.stderr
    assert files_in(tmp_path) == expected


def test_a_missing_model_is_a_skip_that_says_what_to_do_unless_it_is_required(tmp_path):
    test = ["-m", "pytest", "-rs", "-p", "no:cacheprovider", "tests/judges/test_looks.py", "-k", "lights"]
    skipped = python(tmp_path, *test)
    assert skipped.returncode == 0
    assert "run `python tests/fetch_models.py corpus/vrml1/" in skipped.stdout
    assert python(tmp_path, *test, required="1").returncode == 1
