import pytest

from sumbook.errors import UserError
from sumbook.text.lines import read_lines


@pytest.mark.parametrize(
    "content", ["a\n\né\fb\u2028c\n", "\ufeffa\r\n\r\né\fb\u2028c", "a\r\ré\fb\u2028c\r"]
)
def test_only_line_ends_end_a_line(tmp_path, content):
    (tmp_path / "text").write_bytes(content.encode())
    assert list(read_lines(tmp_path / "text")) == ["a", "", "é\fb\u2028c"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "text").write_text("café au lait", encoding=encoding)
    with pytest.raises(UserError, match="not UTF-8"):
        list(read_lines(tmp_path / "text"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*absent"):
        list(read_lines(tmp_path / "absent"))
