import gzip
from random import Random

import pytest

from sumbook.errors import UserError
from sumbook.usertext.lines import MAX_LINE, read_lines


@pytest.mark.parametrize(
    "content", ["a\n\né\fb\u2028c\n", "\ufeffa\r\n\r\né\fb\u2028c", "a\r\ré\fb\u2028c\r"]
)
def test_only_line_ends_end_a_line(tmp_path, content):
    (tmp_path / "text").write_bytes(content.encode())
    assert list(read_lines(tmp_path / "text")) == ["a", "", "é\fb\u2028c"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "text").write_text(
        "café au lait" if encoding == "cp1252" else "tea", encoding=encoding
    )
    with pytest.raises(UserError, match="not UTF-8"):
        list(read_lines(tmp_path / "text"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*absent"):
        list(read_lines(tmp_path / "absent"))


def test_a_line_may_reach_the_limit_but_not_pass_it(tmp_path):
    (tmp_path / "text").write_text("a" * MAX_LINE + "\r\n" + "b" * (MAX_LINE + 1))
    lines = read_lines(tmp_path / "text")
    assert len(next(lines)) == MAX_LINE
    with pytest.raises(UserError, match="line 2: longer than the limit of 5,000,000"):
        next(lines)


def test_a_gzipped_file_is_unpacked_unless_it_is_cut_off(tmp_path):
    packed, file = gzip.compress(b"a\nb\n"), tmp_path / "text.gz"
    file.write_bytes(packed)
    assert list(read_lines(file)) == ["a", "b"]
    file.write_bytes(packed[:-6])
    with pytest.raises(UserError, match="cut off or damaged"):
        list(read_lines(file))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_a_lone_cr_never_adds_a_line(tmp_path, end):
    random = Random(0)
    for _ in range(200):
        lines = [random.choices("ab", k=random.randint(0, 4)) for _ in range(random.randint(2, 5))]
        content = "".join("\r".join(words) + end for words in lines)
        (tmp_path / "text").write_bytes(content.encode())
        assert list(read_lines(tmp_path / "text")) == [" ".join(words) for words in lines]


def test_cr_ends_the_lines_of_a_file_too_big_to_be_one_line(tmp_path):
    (tmp_path / "text").write_bytes((b"a" * 9999 + b"\r") * 600)
    assert list(read_lines(tmp_path / "text")) == ["a" * 9999] * 600


def test_crs_before_a_last_and_only_lf_are_ambiguous(tmp_path):
    (tmp_path / "text").write_bytes(b"a\rb\rc\n")
    with pytest.raises(UserError, match=r"line 1: .* carriage return"):
        list(read_lines(tmp_path / "text"))


def test_a_header_shows_how_a_tables_lines_end(tmp_path):
    (tmp_path / "mac.csv").write_bytes(b'text\r"a\nb"\rc\r')
    assert list(read_lines(tmp_path / "mac.csv", header=True)) == ["text", '"a', 'b"', "c"]
    (tmp_path / "unix.csv").write_bytes(b"text\na\rb\n")
    assert list(read_lines(tmp_path / "unix.csv", header=True)) == ["text", "a b"]
