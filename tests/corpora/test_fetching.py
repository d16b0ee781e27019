"""Made-up archives of the real layouts, from a server on this machine."""

import contextlib
import gzip
import hashlib
import io
import json
import re
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pyarrow
import pyarrow.parquet
import pytest

from sumbook.corpora import unpacking
from sumbook.corpora.fetching import download, highlights, row_lists
from sumbook.corpora.fetching.download import Link
from sumbook.corpora.fetching.sources import DOWNLOADS
from sumbook.corpora.identity import KNOWN, Content, Manifest
from sumbook.corpora.store import Split, load_split
from sumbook.display.chapter import session
from sumbook.errors import UserError


def tar(members):
    """A member is its content, or else the attributes of its header."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in members.items():
            info, body = tarfile.TarInfo(name), b""
            if isinstance(content, dict):
                for attribute, value in content.items():
                    setattr(info, attribute, value)
            else:
                info.size = len(body := content if isinstance(content, bytes) else content.encode())
            archive.addfile(info, io.BytesIO(body))
    return out.getvalue()


def header_only(name, size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT))


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def parquet(number):
    out, row = io.BytesIO(), {"article": f"Story {number}.", "highlights": "A .\nB .", "id": "f0"}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), out)
    return out.getvalue()


def pair(source, target):
    return {"source": source, "targets": [target]}


def story(title, body):
    return (
        f'<REUTERS NEWID="1">\n<DATE>26-FEB-1987</DATE>\n<TEXT>&#2;\n<TITLE>{title}</TITLE>\n'
        f"<DATELINE>    OSLO - </DATELINE><BODY>{body}\n Reuter\n&#3;</BODY></TEXT>\n</REUTERS>\n"
    ).encode("latin-1")


def note(name, label, *spans):
    evidences = [[{"start_token": start, "end_token": end, "text": ""}] for start, end in spans]
    return json.dumps({"annotation_id": name, "classification": label, "evidences": evidences})


GIGAWORD = {
    "org_data/train.src.txt": "a <unk> won\nb #\xa0#\\/# up\nc\n",
    "org_data/train.tgt.txt": "a wins\nb up\nc c\n",
    "org_data/dev.src.txt": "d UNK lost\ne\n",
    "org_data/dev.tgt.txt": "d loses\ne e\n",
    "org_data/test.src.txt": "UNK\n",
    "org_data/test.tgt.txt": "f\n",
    "train.src": "word ##pie ##ces\n",
}
IMDB = {
    "aclImdb/train/neg/0_2.txt": "Dull.<br /><br />Very\x85 dull. ",
    "aclImdb/train/pos/0_9.txt": "Fine.",
    "aclImdb/train/unsup/0_0.txt": "No label.",
    "aclImdb/test/pos/0_10.txt": "Superb.",
    "aclImdb/test/urls_pos.txt": "",
}
TEN = "said it will open two new mills by the end of May."
ARCHIVES = {
    "ggw_data.zip": zipped(GIGAWORD),
    "aclImdb_v1.tar.gz": tar(IMDB),
    "movies.tar.gz": tar(
        {
            "movies/train.jsonl": note("negR_000.txt", "NEG", (4, 6), (1, 2), (3, 3)) + "\n",
            "movies/val.jsonl": note("posR_800.txt", "POS"),
            "movies/test.jsonl": note("posR_900.txt", "POS", (0, 2)),
            "movies/docs/negR_000.txt": "a dull film .\nvery dull\n",
            "movies/docs/posR_800.txt": "fine .",
            "movies/docs/posR_900.txt": "good .",
        }
    ),
    "reuters21578.tar.gz": tar(
        {
            "reut2-001.sgm": story("C", f"Cø {TEN}\n    Shr 4 cts") + story("NO BODY", ""),
            "reut2-000.sgm": story("A &lt;AA> GROWS", f"A Co\n&lt;AA> {TEN}\n    Two.\n    Three.")
            + story("B", f"&lt;Bee Ltd> {TEN}"),
            "README.txt": "",
        }
    ),
    **{link.name: parquet(number) for number, link in enumerate(DOWNLOADS["cnndm"].links)},
}
A, B, C = pair("a <unk> won", "a wins"), pair("b #\xa0#\\/# up", "b up"), pair("c", "c c")
E, TEST = pair("e", "e e"), [pair("UNK", "f")]
STORIES = [pair(f"Story {number}.", "A .\nB .") for number in range(5)]
ROWS = {
    "gigaword": {"train": [A, B, C], "valid": [pair("d UNK lost", "d loses"), E], "test": TEST},
    "gigaword-35k": {"train": [pair("d <unk> lost", "d loses"), B, A], "valid": [E], "test": TEST},
    "cnndm": {"train": STORIES[:3], "valid": STORIES[3:4], "test": STORIES[4:]},
    "highlights": {"train": [A], "valid": [B], "test": [C]},
    "imdb": {
        "train": [
            {"text": "Fine.", "label": 1},
            {"text": "Dull.<br /><br />Very\x85 dull. ", "label": 0},
        ],
        "test": [{"text": "Superb.", "label": 1}],
    },
    "movie_rationales": {
        "train": [
            {"text": "a dull film .\nvery dull", "label": 0, "rationales": [[2, 6], [14, 23]]}
        ],
        "valid": [{"text": "fine .", "label": 1, "rationales": []}],
        "test": [{"text": "good .", "label": 1, "rationales": [[0, 6]]}],
    },
    "reuters21578": {
        "train": [pair(f"A Co {TEN}\nTwo.", "A GROWS")],
        "valid": [pair(f"Bee Ltd {TEN}", "B")],
        "test": [pair(f"Cø {TEN}", "C")],
    },
}
REAL = {name: (KNOWN[name], row_lists.read_lists(name)) for name in DOWNLOADS}


@pytest.fixture(autouse=True)
def server(data, tmp_path, monkeypatch):
    """Points every link at `ARCHIVES`, and makes `ROWS` the known corpora. `faults` spoils the
    next answers."""
    state = SimpleNamespace(faults=[], requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body, fault = ARCHIVES[self.path[1:]], state.faults.pop(0) if state.faults else None
            state.requests += 1
            self.send_response(503 if fault == "busy" else 200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write({"cut": body[:-9], "changed": body[::-1]}.get(fault, body))

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "PAUSE", 0)
        monkeypatch.setattr(row_lists, "LISTS", tmp_path)
        for name, source in DOWNLOADS.items():
            links = [
                Link(
                    f"http://127.0.0.1:{local.server_port}/{link.name}",
                    link.sha256 and hashlib.sha256(ARCHIVES[link.name]).hexdigest(),
                )
                for link in source.links
            ]
            splits = {s: Content(len(r), Split("", s, r).hash) for s, r in ROWS[name].items()}
            monkeypatch.setitem(DOWNLOADS, name, replace(source, links=links))
            monkeypatch.setitem(KNOWN, name, Manifest(task=KNOWN[name].task, splits=splits))
            for split in REAL[name][1]:
                row_lists.write_list(name, split, ROWS[name][split])
        threading.Thread(target=local.serve_forever, args=[0.01]).start()
        yield state
        local.shutdown()


def rows_of(name):
    known = name.removesuffix("-unverified")
    return {split: load_split(name, split, KNOWN[known].task).rows for split in ROWS[known]}


@pytest.mark.parametrize("name", [name for name in ROWS if name != "highlights"])
def test_a_download_gives_the_known_rows_once(data, server, name):
    assert DOWNLOADS[name].terms in data(f"fetch {name}")
    assert rows_of(name) == ROWS[name]
    assert [path.name for path in Path("data").iterdir()] == [name]
    assert "already here" in data(f"fetch {name}")
    assert server.requests == len(DOWNLOADS[name].links)
    assert not any(Path("cache/downloads").iterdir())


@pytest.mark.parametrize("name", [name for name in ROWS if name != "highlights"])
def test_files_that_the_user_has_need_no_download(data, server, name):
    files = [link.name for link in reversed(DOWNLOADS[name].links)]
    for file in files:
        Path(file).write_bytes(ARCHIVES[file])
    assert "checksum" not in data(f"fetch {name} --from {' '.join(files)}")
    assert rows_of(name) == ROWS[name] and not server.requests


def test_the_subset_is_taken_from_the_whole_if_that_is_here(data, server):
    data("fetch gigaword")
    data("fetch gigaword-35k")
    assert rows_of("gigaword-35k") == ROWS["gigaword-35k"] and server.requests == 1


def test_the_committed_lists_have_a_hash_for_each_known_row():
    listed = {(name, split) for name, (_, lists) in REAL.items() for split in lists}
    assert len(listed) == 10
    for name, split in listed:
        assert len(REAL[name][1][split]) == REAL[name][0].splits[split].rows
    assert row_lists.key(pair("a", "b")) == hashlib.sha256(b"a\0b").digest()[:6]


def test_a_subset_that_lacks_rows_says_how_many_and_takes_another_name(data):
    Path("a.zip").write_bytes(zipped(GIGAWORD | {"org_data/train.tgt.txt": "a wins\nx\ny\n"}))
    assert "1 of the 4 listed rows" in data("fetch gigaword-35k --from a.zip")
    assert rows_of("gigaword-35k-unverified")["train"] == [pair("d <unk> lost", "d loses"), A]
    assert "train has another content hash" in data("fetch gigaword --from a.zip")
    assert {path.name for path in Path("data").iterdir()} == {
        "gigaword-35k-unverified",
        "gigaword-unverified",
    }


@pytest.mark.parametrize("source", ["<unk>", "UNK"])
@pytest.mark.parametrize("title", ["<unk>", "UNK"])
def test_each_side_may_spell_the_unknown_word_either_way(data, monkeypatch, source, title):
    rows = ROWS["gigaword-35k"] | {"train": [pair("a <unk> won", "UNK wins")]}
    splits = {s: Content(len(r), Split("", s, r).hash) for s, r in rows.items()}
    monkeypatch.setitem(KNOWN, "gigaword-35k", Manifest(task="summaries", splits=splits))
    row_lists.write_list("gigaword-35k", "train", rows["train"])
    members = {"train.src": f"a {source} won", "train.tgt": f"{title} wins", "test.src": source}
    Path("a.zip").write_bytes(
        zipped(GIGAWORD | {f"org_data/{name}.txt": text for name, text in members.items()})
    )
    data("fetch gigaword-35k --from a.zip")
    assert rows_of("gigaword-35k") == rows


def test_a_download_is_kept_until_its_rows_are_verified(data, server):
    kept = Path("cache/downloads/gigaword/ggw_data.zip")
    row_lists.write_list("gigaword-35k", "valid", [E, pair("not", "there")])
    row_lists.write_list("gigaword-35k", "train", [A])
    assert "-p corpus gigaword-35k-unverified" in data("fetch gigaword-35k") and kept.exists()
    with pytest.raises(UserError, match=r"only an unverified copy.*--corpus gigaword-35k-unver"):
        load_split("gigaword-35k", "train")
    row_lists.write_list("gigaword-35k", "train", ROWS["gigaword-35k"]["train"])
    data("fetch gigaword-35k")
    assert rows_of("gigaword-35k") == ROWS["gigaword-35k"]
    assert server.requests == 1 and not kept.exists()


def test_a_download_that_cannot_be_read_is_kept_but_not_used_again(data, server):
    server.faults.append("changed")
    assert "The download is kept in" in data("fetch gigaword", 2)
    assert Path("cache/downloads/gigaword/ggw_data.zip").exists()
    data("fetch gigaword")
    assert rows_of("gigaword") == ROWS["gigaword"]


def test_a_whole_corpus_with_other_rows_keeps_them_under_another_name(data):
    Path("a.tar").write_bytes(gzip.decompress(tar(IMDB | {"aclImdb/test/pos/0_10.txt": "New."})))
    assert "does not have the published checksum" in data("fetch imdb --from a.tar")
    assert rows_of("imdb-unverified")["test"] == [{"text": "New.", "label": 1}]

    row_lists.write_list("reuters21578", "test", [A])
    data("fetch reuters21578")
    expected = ROWS["reuters21578"] | {"test": [pair(f"Cø {TEN}\nShr 4 cts", "C")]}
    assert rows_of("reuters21578-unverified") == expected


def test_no_member_is_written_to_disk_wherever_its_name_points(data, tmp_path):
    Path("a.tar").write_bytes(tar(IMDB | {"../escaped": "x", "escaped": "x"}))
    data("fetch imdb --from a.tar")
    assert rows_of("imdb") == ROWS["imdb"] and not list(tmp_path.parent.rglob("escaped"))


MILL = "The mayor (61) said the old mill will close in May 2019."
FERRY = 'A new ferry will run from Oslo each day, he said, "and it is free."'
STORM = "A storm cut power to 4,000 homes in the north on Monday."
BANK = "The central bank raised its main rate by a point on Friday!"


def test_highlights_are_paired_by_the_rule(data, server, monkeypatch):
    def shard(name, *stories):
        rows = [{"article": text, "highlights": "\n".join(lines)} for text, *lines in stories]
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), f"{name}.parquet")

    shard(
        "train",
        [
            f"Old mill will close. {FERRY} {MILL} {STORM}",  # the first sentence is too short
            "NEW: Old mill will close in 2019 .",
            "Ferry from Oslo is free .",
            "Storm cut power in the north .",  # its sentence is held out
            "Mill will close .",  # too short
            "Critics fear heavy job losses in May .",  # too little of it is in a sentence
        ],
        [BANK.replace("Friday", "Sunday"), "Bank raised its main rate .", "It did so to ."],
        ["Yes. " * 20 + BANK.replace("Friday", "Monday"), "The central bank raised its rate ."],
    )
    shard("validation", [f"{STORM} {BANK}", "Storm cut power to homes .", "Bank raised its rate ."])
    shard("test", [MILL.replace("May", "June"), "The mill will close in June ."])
    monkeypatch.setattr(highlights, "TEST", 1)
    said = data("fetch highlights --from train.parquet validation.parquet test.parquet")
    assert "named highlights-unverified" in said and not server.requests

    def ordered(*pairs):
        hashes = {hashlib.sha256("\t".join(p).encode()).hexdigest(): pair(*p) for p in pairs}
        return [hashes[key] for key in sorted(hashes)]

    found = rows_of("highlights-unverified")
    assert found["train"] == ordered(
        (
            "the mayor -lrb- 61 -rrb- said the old mill will close in may 2019 .",
            "old mill will close in 2019",
        ),
        (
            "a new ferry will run from oslo each day , he said , `` and it is free . ''",
            "ferry from oslo is free",
        ),
    )
    assert found["test"] + found["valid"] == ordered(
        ("a storm cut power to 4,000 homes in the north on monday .", "storm cut power to homes"),
        ("the central bank raised its main rate by a point on friday !", "bank raised its rate"),
    )
    assert len(found["test"]) == 1


def test_highlights_come_from_cnndm_if_that_is_here(data, server):
    data("fetch cnndm")
    assert "There are no rows for highlights" in data("fetch highlights", status=2)
    assert server.requests == len(DOWNLOADS["cnndm"].links)


def test_a_download_is_tried_again(data, server):
    server.faults += ["busy", "cut", "changed"]
    data("fetch imdb")
    assert rows_of("imdb") == ROWS["imdb"] and server.requests == 4


@pytest.mark.parametrize(
    ("name", "faults", "message"),
    [
        ("imdb", ["busy"] * 4, "the server answered 503"),
        ("imdb", ["changed"] * 4, "its SHA-256 is not"),
        ("gigaword", ["cut"] * 4, "give it with --from"),
        ("gigaword", ["changed"], "damaged or not a zip archive"),
        ("cnndm", [None, "changed"], "damaged or not Parquet"),
        ("duc2004", [], "signed agreement"),
        ("cnndm-25k", [], "cannot rebuild it"),
        ("cnndm-ptb", [], "fetch cnndm` gets the same stories"),
        ("imbd", [], "Did you mean 'imdb'"),
    ],
)
def test_a_failed_fetch_leaves_nothing(data, server, name, faults, message):
    server.faults += faults
    assert message in data(f"fetch {name}", status=2)


def test_a_download_has_a_limit(data, monkeypatch):
    monkeypatch.setattr(download, "MAX_DOWNLOAD", 100)
    assert "larger than the limit" in data("fetch imdb", status=2)


REVIEW = "aclImdb/test/pos/1_9.txt"
HOSTILE = {
    "link": ("imdb", tar(IMDB | {REVIEW: {"type": tarfile.SYMTYPE}}), "not a plain file"),
    "huge": ("imdb", header_only("padding", 2**40), "limit of 0.5 GiB"),
    # Newer Pythons read a header in parts, and so find that this one ends early.
    "huge header": ("imdb", header_only("x", 2**33, tarfile.GNUTYPE_LONGNAME), "16 MiB|cut off"),
    "tar bomb": ("imdb", tar(IMDB | {"padding": "\n" * 10**6}), "100 times its own size"),
    "zip bomb": ("gigaword", zipped(GIGAWORD | {"x": "\n" * 10**6}), "100 times its own size"),
    "many": ("imdb", tar({str(n): "" for n in range(21)}), "limit of 20 members"),
    "cut": ("imdb", tar(IMDB)[:-4], "cut off"),
    "not text": ("imdb", tar(IMDB | {REVIEW: b"\xff"}), "not UTF-8"),
    "unequal": ("gigaword", zipped(GIGAWORD | {"org_data/test.tgt.txt": "a\nb\n"}), "same number"),
    "another zip": ("gigaword", zipped({"x": ""}), "lacks org_data/train.src.txt"),
    "another tar": ("movie_rationales", tar(IMDB), "lacks movies/train.jsonl"),
    "no review": ("movie_rationales", tar({"train.jsonl": note("x", "POS")}), "jsonl, line 1"),
    "a web page": ("reuters21578", b"<html>", "not a tar archive"),
}


@pytest.mark.parametrize("case", HOSTILE)
def test_a_hostile_or_wrong_archive_leaves_nothing(data, monkeypatch, case):
    monkeypatch.setattr(unpacking, "RATIO_FROM", 10**5)
    monkeypatch.setattr(unpacking, "MAX_MEMBERS", 20)
    name, content, message = HOSTILE[case]
    Path("archive").write_bytes(content)
    assert re.search(message, data(f"fetch {name} --from archive", status=2))
    left = {p.name for p in Path().rglob("*") if p.suffix != ".bin" and p.parts[0] != "cache"}
    assert left == {"archive", "data"}


def start_chapter(**parameters):
    return session.start(
        "rush2015", {"scale": "gpu", "variants": "abs", "device": "cpu"} | parameters
    )


def test_a_chapter_downloads_nothing_unasked(server):
    with pytest.raises(UserError, match="-p fetch true"):
        start_chapter()
    with pytest.raises(UserError, match="beem"):
        start_chapter(fetch="true", overrides="beem=1")
    assert not server.requests


def test_a_chapter_fetches_the_corpus_that_it_lacks_when_told(server):
    assert start_chapter(fetch="true").jobs[0].corpus == "gigaword"
    assert rows_of("gigaword") == ROWS["gigaword"] and server.requests == 1


@pytest.mark.parametrize(("answer", "downloads"), [("Y", 1), (" yes", 1), ("", 0), ("no", 0)])
def test_a_person_is_shown_the_terms_and_asked(server, monkeypatch, capsys, answer, downloads):
    def asked(question):
        assert DOWNLOADS["gigaword"].terms in capsys.readouterr().err
        return answer

    monkeypatch.setattr("sumbook.experiments.chapter.session.attended", lambda: True)
    monkeypatch.setattr("builtins.input", asked)
    with contextlib.nullcontext() if downloads else pytest.raises(UserError):
        start_chapter()
    assert server.requests == downloads
