import pkgutil
import subprocess
import sys

import pytest

from sumbook import cli

COMMANDS = [m.name for m in pkgutil.iter_modules(cli.__path__) if not m.name.startswith("_")]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_s_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    assert f"sumbook {command}" in capsys.readouterr().out.partition("example")[2]


def test_the_main_help_lists_the_commands_without_loading_torch():
    command = [sys.executable, "-X", "importtime", "-m", "sumbook", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"    {name}" in done.stdout for name in COMMANDS)
    assert "sumbook.cli" in done.stderr and "torch" not in done.stderr
