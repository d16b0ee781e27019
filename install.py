"""Install Sumbook and its tools in .venv, at the tested versions. `make env` runs this.

It needs only Python, so it also serves where there is no make or no POSIX shell.
"""

from __future__ import annotations  # an old Python must get as far as the message

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TORCH_VERSION = "from importlib.metadata import version; print(version('torch'))"


def call(*words: str | Path) -> bool:
    return subprocess.run(words, cwd=ROOT).returncode == 0


def ask(*words: str | Path) -> str:
    """What a command prints, or nothing if it fails."""
    try:
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def obstacle() -> str | None:
    """Why pip would find nothing to install here, which its own message does not say."""
    if platform.system() != "Darwin":
        return None
    if platform.machine() != "arm64":
        return (
            "Sumbook needs PyTorch 2.11 or later, which has no build for Intel Macs. "
            "On Apple silicon, use a Python that is built for arm64."
        )
    if int(platform.mac_ver()[0].partition(".")[0]) < 14:
        return (
            "The tested PyTorch needs macOS 14. On this system, `pip install .` installs the "
            "library and its commands with PyTorch 2.11."
        )
    return None


def prepare(home: Path, python: Path) -> None:
    """Make anew an environment that is broken, or whose first install never ended."""
    if not (home / ".unfinished").exists() and ask(python, "-m", "pip", "--version"):
        return
    if tuple(sys.version_info) < (3, 11):
        sys.exit("Sumbook needs Python 3.11 or later. Name one: make env PYTHON=python3.11")
    if home.exists() and any(home.iterdir()) and not (home / "pyvenv.cfg").exists():
        sys.exit(f"{home} holds other files than an environment. Move them, or name a new folder.")
    print(f"Creating {home}", flush=True)
    if not call(sys.executable, "-m", "venv", "--clear", home):
        sys.exit(1)
    (home / ".unfinished").touch()


def choose_torch(python: Path, pins: Path, build: str | None) -> None:
    """On Linux pip's own choice is the CUDA build, of 5.5 GB, even where there is no GPU."""
    installed = ask(python, "-c", TORCH_VERSION)
    on_cpu = installed.endswith("+cpu")
    if build is None:  # an environment keeps its build: a cluster's login node has no GPU
        build = "cpu" if on_cpu or not (installed or shutil.which("nvidia-smi")) else "cuda"
    pip = (python, "-m", "pip")
    if build == "cuda":
        if on_cpu:
            call(*pip, "uninstall", "--quiet", "--yes", "torch")
        return

    (pin,) = (line for line in pins.read_text().splitlines() if line.startswith("torch=="))
    print("Taking PyTorch's CPU build. For a GPU, run: python install.py --torch cuda", flush=True)
    wanted = ("--no-deps", f"{pin}+cpu")
    if ask(*pip, "install", *wanted):  # it is installed, or pip's own sources have it
        return
    with tempfile.TemporaryDirectory() as folder:  # uv knows where PyTorch publishes it
        uv = (Path(folder, "bin", "uv"), "pip", "install", "--python", python)
        if not (
            call(*pip, "install", "--quiet", "--target", folder, "uv>=0.7")
            and call(*uv, "--torch-backend", "cpu", *wanted)
        ):
            print("The CPU build is out of reach, so pip takes the larger CUDA build.", flush=True)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--venv", type=Path, default=ROOT / ".venv", help="the folder to fill")
    parser.add_argument("--pins", type=Path, default=ROOT / "constraints.txt", help="the versions")
    parser.add_argument("--extra", default="dev", help="the tools, as pyproject.toml names them")
    parser.add_argument(
        "--torch",
        choices=["cpu", "cuda"],
        help="PyTorch's build on Linux (default: the installed one, or cuda if there is a GPU)",
    )
    args = parser.parse_args(words)
    if reason := obstacle():
        sys.exit(reason)
    home, pins = args.venv.resolve(), args.pins.resolve()
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    prepare(home, python)
    if platform.system() == "Linux":
        choose_torch(python, pins, args.torch)
    wanted = f".[{args.extra}]"
    if not call(python, "-m", "pip", "install", "--quiet", "-c", pins, "--editable", wanted):
        sys.exit(1)
    (home / ".unfinished").unlink(missing_ok=True)
    (home / ".installed").touch()


if __name__ == "__main__":
    main()
