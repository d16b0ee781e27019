import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sumbook.corpora.cache import CHECKSUMS, cached
from sumbook.errors import UserError
from sumbook.paths import cache_root

KEY = {"corpus": "mine"}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_CACHE", str(tmp_path / "cache"))


class Build:
    calls = 0

    def __call__(self, folder):
        self.calls += 1
        (folder / "ids").write_text("whole")


def get(build, key=KEY):
    return cached(key, build, on_wait=lambda: pytest.fail("nobody else is building"))


def folders():
    return [path for path in (cache_root() / "prepared").iterdir() if path.is_dir()]


def test_each_key_is_built_once():
    build = Build()
    assert get(build) == get(build) != get(build, {"corpus": "other"})
    assert build.calls == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / "ids").write_text("whale"),
        lambda entry: (entry / "ids").write_text(""),
        lambda entry: (entry / "ids").unlink(),
        lambda entry: (entry / CHECKSUMS).write_bytes(b"\xff"),
        lambda entry: (entry / CHECKSUMS).unlink(),
        lambda entry: shutil.rmtree(entry.parent),
    ],
)
def test_a_damaged_or_deleted_entry_is_built_again(damage):
    build = Build()
    damage(get(build))
    assert (get(build) / "ids").read_text() == "whole" and build.calls == 2


def test_an_interrupted_build_leaves_nothing():
    def interrupted(folder):
        (folder / "ids").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get(interrupted)
    assert not folders()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_what_a_killed_build_left_is_cleared_away():
    script = f"""
import os, signal
from sumbook.corpora.cache import cached
def build(folder):
    (folder / "ids").write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
cached({KEY}, build, print)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert len(folders()) == 1
    entry = get(Build())
    assert (entry / "ids").read_text() == "whole" and folders() == [entry]


def test_of_two_that_ask_at_once_one_builds_and_the_other_waits():
    build, waiting = Build(), threading.Event()

    def slow(folder):
        assert waiting.wait(30)
        build(folder)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: cached(KEY, slow, waiting.set), range(2))
    assert first == second and build.calls == 1


def test_a_cache_that_cannot_be_written_says_what_to_do(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(UserError, match=r"Cannot write to .*prepared.*SUMBOOK_CACHE"):
        get(Build())
