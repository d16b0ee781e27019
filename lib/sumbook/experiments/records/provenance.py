"""Which code ran, on what, and when. Nothing here names a path, a host or a user."""

import json
import os
import platform
import subprocess
import sys
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sumbook import __version__
from sumbook.paths import INSTALLED, PACKAGE

LIBRARIES = {"torch", "numpy", "sacrebleu", "nltk", "scikit-learn", "gensim", "transformers"}


class Provenance(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    commit: (
        str | None
    )  # None unless the package runs from a git checkout, or was installed from git
    uncommitted: bool  # lib/ or pyproject.toml differed from that commit
    versions: dict[str, str]
    hardware: str
    date: str


def provenance(device: str) -> Provenance:
    """Call this as a run starts: the checkout may move on while it trains."""
    commit, uncommitted = installed_state() if INSTALLED else checkout_state(PACKAGE)
    versions = {"sumbook": __version__, "python": platform.python_version()}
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


def installed_state() -> tuple[str | None, bool]:
    """pip notes the commit of a package that it installs from a git URL."""
    for installed in metadata.distributions(name="sumbook", path=[str(PACKAGE.parent)]):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if commit := origin.get("vcs_info", {}).get("commit_id"):
            return commit, False
    return None, True


def checkout_state(package: Path) -> tuple[str | None, bool]:
    """The commit of the checkout whose lib/ holds `package`, and whether the code differs from it.

    A copy installed somewhere inside another repository has no commit.
    """
    root = package.parents[1]
    if package.parent.name != "lib" or not (root / ".git").exists():
        return None, True

    def git(*words: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(root), *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        changes = git("status", "--porcelain", "--untracked-files=all", "lib", "pyproject.toml")
        return git("rev-parse", "HEAD"), bool(changes)
    except (OSError, subprocess.CalledProcessError):
        return None, True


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
