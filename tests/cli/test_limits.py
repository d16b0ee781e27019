"""Real processes, on input that never ends."""

import subprocess
import sys

import pytest

from sumbook.cli import main

CAP = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))"
COMMAND = f"{CAP}; import sys, sumbook.cli; sys.exit(sumbook.cli.main())"


def pipeline(line, *words):
    """`line` is a shell's, in which "$@" stands for `sumbook WORDS` under a 2 GiB cap."""
    script = f"{line}; exit ${{PIPESTATUS[1]}}"
    command = ["bash", "-c", script, "bash", sys.executable, "-c", COMMAND, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_summarize_streams_and_head_ends_it_quietly(trained):
    line = (
        "yes 'Heavy rain closed the main harbour on Monday, officials said.' | \"$@\" | head -n 3"
    )
    done = pipeline(line, "summarize", "--model", trained(), "--device", "cpu")
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 3)


def test_an_endless_line_is_refused_and_those_before_it_are_answered(trained):
    line = "{ echo 'Heavy rain closed the main harbour on Monday.'; yes | tr '\\n' ' '; } | \"$@\""
    done = pipeline(line, "summarize", "--model", trained(), "--device", "cpu")
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert "line 2" in done.stderr.lower() and "longer than" in done.stderr


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ("--beam 1001", "1000"),
        ("--set max_length=1001", "1000"),
        ("--beam 1000 --batch-size 21", "20,000"),
    ],
)
def test_a_search_past_a_limit_is_refused_before_any_input(trained, capsys, options, limit):
    assert main(["summarize", "absent.txt", "--model", str(trained()), *options.split()]) == 2
    assert limit in capsys.readouterr().err
