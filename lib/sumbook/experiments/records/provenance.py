"""Which code ran, on what, and when. Nothing here names a path, a host or a user."""

import base64
import hashlib
import json
import os
import platform
import subprocess
import sys
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from sumbook import __version__
from sumbook.errors import UserError
from sumbook.paths import INSTALLED, PACKAGE

LIBRARIES = {"torch", "numpy", "sacrebleu", "nltk", "scikit-learn", "gensim", "transformers"}
# The folders whose code decides a run's weights and scores.
DECIDING = ["text", "nn", "search", "saliency", "training", "papers", "scoring"]
DECIDING += [f"experiments/{name}" for name in ("fast", "small_data.py", "studies", "baselines")]
SOURCE = "sumbook-source"  # among the versions: HASH STATE


class Library(NamedTuple):
    """Sumbook's own code. A bare copy has no commit or package to which it could be compared."""

    hash: str = ""  # none in an older record
    state: str = "released"  # or "edited", or "copied"

    @property
    def is_own(self) -> bool:
        return self.state != "released"


class Provenance(BaseModel, frozen=True, extra="forbid"):
    commit: str | None  # None unless the package is in a git checkout, or was installed from git
    uncommitted: bool  # lib/ or pyproject.toml differed from that commit
    versions: dict[str, str]
    hardware: str
    date: str

    @property
    def library(self) -> Library:
        return Library(*self.versions.get(SOURCE, "").split()[:2])

    def is_an_edit_of(self, earlier: "Provenance") -> bool:
        """Whether the library differs in a way that no upgrade accounts for."""
        was, now = earlier.library, self.library
        if not was.hash:
            return now.state == "edited" and not earlier.uncommitted
        if was.hash == now.hash or not now.hash:
            return False
        same_release = earlier.versions["sumbook"] == self.versions["sumbook"]
        return any(each.state == "edited" or (each.is_own and same_release) for each in (was, now))


def provenance(device: str) -> Provenance:
    """Call this as a run starts: the checkout may move on while it trains."""
    commit, uncommitted = installed_state() if INSTALLED else checkout_state(PACKAGE)
    versions = {"sumbook": __version__, "python": platform.python_version()}
    versions[SOURCE] = " ".join(loaded_library())
    for name in sorted(LIBRARIES):
        for installed in metadata.distributions(name=name):
            versions.setdefault(name, installed.version)
    return Provenance(
        commit=commit,
        uncommitted=uncommitted,
        versions=versions,
        hardware=describe_hardware(device),
        date=datetime.now(UTC).date().isoformat(),
    )


@cache
def loaded_library() -> Library:
    """As this process first found it. Python does not read a module again when its file changes."""
    return library_in(PACKAGE)


def require_current_library() -> None:
    was, now = loaded_library(), library_in(PACKAGE)
    if was.hash != now.hash and (was.is_own or now.is_own):
        raise UserError(
            "The library has been edited since Python loaded it, so the run would not train the "
            "code that you see. Restart the kernel, or the program."
        )


def library_in(package: Path) -> Library:
    """It is edited if it differs from its commit or, once installed, from its package's list."""
    places = [package / name for name in DECIDING]
    files = [file for place in places for file in (*place.rglob("*.py"), place) if file.is_file()]
    files = [file for file in files if file.stem.isidentifier()]  # and no editor's spare copy
    sources = {file.relative_to(package.parent).as_posix(): file.read_bytes() for file in files}
    whole = b"".join(name.encode() + sources[name] for name in sorted(sources))
    digest = hashlib.sha256(whole.replace(b"\r\n", b"\n")).hexdigest()[:12]

    if (changed := _git(package, "status", "--porcelain", "-uall", *map(str, places))) is not None:
        edited = any(line.endswith(".py") for line in changed.splitlines())
    elif listed := _installed_hashes(package):
        edited = any(listed.get(name) != hashlib.sha256(sources[name]).digest() for name in sources)
    else:
        return Library(digest, "copied")
    return Library(digest, "edited" if edited else "released")


def _installed_hashes(package: Path) -> dict[str, bytes]:
    found = metadata.distributions(name="sumbook", path=[str(package.parent)])
    files = (file for installed in found for file in installed.files or [])
    return {str(f): base64.urlsafe_b64decode(f.hash.value + "==") for f in files if f.hash}


def installed_state() -> tuple[str | None, bool]:
    """pip notes the commit of a package that it installs from a git URL."""
    for installed in metadata.distributions(name="sumbook", path=[str(PACKAGE.parent)]):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if commit := origin.get("vcs_info", {}).get("commit_id"):
            return commit, False
    return None, True


def checkout_state(package: Path) -> tuple[str | None, bool]:
    """The commit of the checkout whose lib/ holds `package`, and whether the code differs."""
    commit = _git(package, "rev-parse", "HEAD")
    changes = _git(package, "status", "--porcelain", "-uall", "lib", "pyproject.toml")
    return commit, not commit or changes != ""


def _git(package: Path, *words: str) -> str | None:
    """None outside a checkout. A copy that lies somewhere in another repository is outside one."""
    root = package.parents[1]
    if package.parent.name != "lib" or not (root / ".git").exists():
        return None
    command = ["git", "--no-optional-locks", "-C", str(root), *words]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def describe_hardware(device: str) -> str:
    torch = sys.modules.get("torch")  # whoever computes with torch has imported it; we need not
    if torch and device.startswith("cuda"):
        return str(torch.cuda.get_device_name(device))
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    name = next(names, platform.machine())
    threads = torch.get_num_threads() if torch else os.cpu_count()
    return f"{name}, {threads} {'thread' if threads == 1 else 'threads'}"
