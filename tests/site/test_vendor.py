"""Fetching pinned JavaScript, from a stand-in for npm that hands over a local archive."""

import base64
import hashlib
import io
import os
import tarfile

import pytest

from sumbook.display.site import vendor
from sumbook.errors import UserError
from sumbook.paths import cache_root


@pytest.fixture
def manifest(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "toy.tgz", "w:gz") as archive:
        for name in ("dist/toy.js", "dist/toy.js.map", "LICENSE"):
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    (tmp_path / "npm").write_text(f'#!/bin/sh\ncp "{tmp_path}/toy.tgz" .\n')
    (tmp_path / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SUMBOOK_CACHE", str(tmp_path / "cache"))
    digest = base64.b64encode(hashlib.sha512((tmp_path / "toy.tgz").read_bytes()).digest()).decode()
    pin = f'[toy]\npackage = "@a/toy@1.0.0"\nintegrity = "sha512-{digest}"\n'
    (tmp_path / "vendor.toml").write_text(pin + 'files = ["dist/*.js", "LICENSE"]\n')
    return tmp_path / "vendor.toml"


def test_the_named_files_are_installed_and_later_need_no_npm(manifest, tmp_path, monkeypatch):
    vendor.install(manifest, tmp_path / "first")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    vendor.install(manifest, tmp_path / "second")
    files = {file.name: file.read_text() for file in (tmp_path / "second/toy").iterdir()}
    assert files == {"toy.js": "dist/toy.js", "LICENSE": "LICENSE"}


def test_a_damaged_copy_in_the_cache_is_fetched_again(manifest, tmp_path):
    vendor.install(manifest, tmp_path / "first")
    (cached,) = (cache_root() / "javascript").iterdir()
    cached.write_bytes(cached.read_bytes()[:20])
    vendor.install(manifest, tmp_path / "second")
    assert (tmp_path / "second/toy/toy.js").read_text() == "dist/toy.js"


def test_another_package_than_the_pinned_one_is_refused(manifest, tmp_path):
    (tmp_path / "toy.tgz").write_bytes(b"something else")
    with pytest.raises(UserError, match="not the pinned package"):
        vendor.install(manifest, tmp_path / "site")
    assert not list((cache_root() / "javascript").iterdir())


def test_each_failure_names_its_cause(manifest, tmp_path, monkeypatch):
    manifest.write_text(manifest.read_text().replace("LICENSE", "COPYING"))
    with pytest.raises(UserError, match="has no COPYING"):
        vendor.install(manifest, tmp_path / "site")
    monkeypatch.setenv("SUMBOOK_CACHE", str(tmp_path / "new"))
    (tmp_path / "npm").write_text("#!/bin/sh\necho no network >&2; exit 1\n")
    with pytest.raises(UserError, match=r"could not fetch @a/toy@1\.0\.0:\nno network"):
        vendor.install(manifest, tmp_path / "site")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    with pytest.raises(UserError, match=r"Install Node\.js"):
        vendor.install(manifest, tmp_path / "site")
