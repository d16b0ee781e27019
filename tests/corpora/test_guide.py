"""The guide's page on one's own data, followed word for word."""

import re
import shlex
from pathlib import Path

from sumbook.cli import main
from sumbook.corpora.importing.columns import SOURCES, TARGETS_OR_LABELS
from sumbook.corpora.importing.labels import NEGATIVE, POSITIVE
from sumbook.corpora.importing.split_names import SPLIT_NAMES
from sumbook.corpora.store import load_split
from sumbook.experiments.records.record import read_record
from sumbook.paths import BOOK

PAGE = (BOOK / "guide/own-data.md").read_text(encoding="utf-8")


def test_it_leads_from_a_csv_file_to_a_score(data, capsys):
    table, commands, *_ = re.findall(r"```bash\n(.*?)```", PAGE, re.DOTALL)
    first, *rows, _ = table.splitlines(keepends=True)
    Path(first.split()[2]).write_text("".join(rows))
    printed = []
    for line in commands.replace("|\n", "|").splitlines():
        echo, _, command = line.rpartition("sumbook ")
        Path("input").write_text(shlex.split(echo)[1] if echo else "")
        assert main([*shlex.split(command), *["input"] * bool(echo)]) == 0
        printed.append(capsys.readouterr().out.splitlines())
    scored = read_record(Path(printed[2][-1])).splits["test"].test_set
    assert (scored.corpus, scored.hash) == ("my-news", load_split("my-news", "test").hash)
    assert any("rouge1" in line for line in printed[2]) and printed[3][0]


def test_it_lists_every_name_that_is_understood():
    names = {*SOURCES, *TARGETS_OR_LABELS, *POSITIVE, *NEGATIVE, *SPLIT_NAMES}
    rules = (BOOK / "guide/importing.md").read_text(encoding="utf-8")
    assert names <= set(re.findall(r"`(\S+)`", rules))
