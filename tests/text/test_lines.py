import gzip

import pytest

from sumbook.errors import UserError
from sumbook.text.lines import MAX_LINE, read_lines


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
