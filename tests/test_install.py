"""What the package declares, and what install.py does. Nothing here downloads anything."""

import ast
import importlib.util
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
# The parts of the library that may import an extra's packages.
USERS_OF_EXTRAS = {
    "display/site": "site",
    "display/site/labs.py": "book",
    "display/browser": "site",
    "experiments/runs/hub.py": "pretrained",
}


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def pins(file):
    lines = (ROOT / file).read_text().splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    return {canonicalize_name(name): version for name, version in pairs}


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_third_party_import_is_declared():
    package, providers = ROOT / "lib" / "sumbook", packages_distributions()
    undeclared = []
    for file in package.rglob("*.py"):
        declared = names(PROJECT["dependencies"])
        for part, extra in USERS_OF_EXTRAS.items():
            if file.is_relative_to(package / part):
                declared |= names(EXTRAS[extra])
        for module in set(imports(file)) - sys.stdlib_module_names - {"sumbook"}:
            if not declared & names(providers.get(module, [module])):
                undeclared.append(f"{file.relative_to(package)} imports {module}")
    assert not undeclared


@pytest.mark.parametrize("file", ["constraints.txt", "constraints-colab.txt"])
def test_the_bounds_admit_the_pinned_versions(file):
    versions = pins(file)
    for requirement in map(Requirement, PROJECT["dependencies"] + EXTRAS["site"] + EXTRAS["book"]):
        if version := versions.get(canonicalize_name(requirement.name)):
            assert version in requirement.specifier, requirement


def test_conda_installs_the_pinned_torch():
    """Otherwise pip replaces it with the CUDA build."""
    wanted = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert f"pytorch={pins('constraints.txt')['torch']}" in wanted


@pytest.fixture
def install():
    spec = importlib.util.spec_from_file_location("install", ROOT / "install.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def torch_after(install, tmp_path, monkeypatch):
    """Runs install.py with pip and uv simulated, and gives the build of torch that results."""

    def run(*flags, torch="", gpu=False, cpu_build_from=("uv",), system="Linux"):
        def call(program, *words):
            nonlocal torch
            tool = "uv" if "--torch-backend" in words else "pip"
            if "uninstall" in words:
                torch = ""
            elif str(words[-1]).endswith("+cpu"):
                torch = "2+cpu" if tool in cpu_build_from else torch
                return torch == "2+cpu"
            elif "--editable" in words:
                torch = torch or "2"
            return True

        def ask(program, *words):
            return torch if install.TORCH_VERSION in words else "done" * call(program, *words)

        monkeypatch.setattr(install, "call", call)
        monkeypatch.setattr(install, "ask", ask)
        monkeypatch.setattr(install, "platform", SimpleNamespace(system=lambda: system))
        monkeypatch.setattr(install, "shutil", SimpleNamespace(which=lambda name: gpu))
        install.main(["--venv", str(tmp_path), *flags])
        return "cpu" if torch.endswith("+cpu") else "usual"

    return run


@pytest.mark.parametrize(
    ("flags", "machine", "build"),
    [
        ([], {}, "cpu"),
        ([], {"cpu_build_from": ["pip"]}, "cpu"),
        ([], {"cpu_build_from": []}, "usual"),
        ([], {"gpu": True}, "usual"),
        ([], {"system": "Windows"}, "usual"),
        ([], {"torch": "2"}, "usual"),
        ([], {"torch": "2+cpu", "gpu": True}, "cpu"),
        (["--torch", "cuda"], {"torch": "2+cpu"}, "usual"),
        (["--torch", "cpu"], {"torch": "2", "gpu": True}, "cpu"),
    ],
)
def test_the_build_of_torch_suits_the_machine(torch_after, flags, machine, build):
    assert torch_after(*flags, **machine) == build


@pytest.mark.parametrize(
    ("processor", "release", "cause"),
    [("x86_64", "15.1", "Intel Macs"), ("arm64", "13.6", "needs macOS 14"), ("arm64", "14.0", "")],
)
def test_a_mac_without_the_tested_torch_is_told_so(install, processor, release, cause):
    install.platform = SimpleNamespace(
        system=lambda: "Darwin", machine=lambda: processor, mac_ver=lambda: (release,)
    )
    assert cause in install.obstacle() if cause else install.obstacle() is None


def test_a_folder_of_other_files_is_not_emptied(install, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(SystemExit, match="other files"):
        install.prepare(tmp_path, tmp_path / "bin" / "python")
    assert (tmp_path / "notes.txt").exists()


def test_word2vec_without_gensim_names_the_pythons_that_have_it(monkeypatch):
    from sumbook.errors import UserError
    from sumbook.text.vocabulary import Vocabulary
    from sumbook.text.word2vec import word_vectors

    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(UserError, match=r"gensim.*3\.11 to 3\.13"):
        word_vectors([["a"]], Vocabulary.build([["a"]], [["a"]]), 2, seed=1)
