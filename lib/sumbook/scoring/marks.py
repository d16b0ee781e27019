"""What tokenizers, toolkits and chat templates leave in a summary. None of it is a word."""

from collections.abc import Sequence

import regex

from sumbook.errors import UserError

TURN = r"(?:<\|(?:im_start|start_header_id|start)\|>|<start_of_turn>)\s*"
# What a chat model was asked, and what it thought before it answered.
NOT_THE_ANSWER = regex.compile(
    rf"""\A.*?(?:</think>|\[/INST\]|\#\#\#\ Response:|<\|channel\|>final)
    | <think>.*?(?:</think>|\Z)
    | (?:{TURN}(?:system|user)|<[|｜](?:system|user)[|｜]>).*?
      (?={TURN}|<[|｜]assistant[|｜]>|\Z)
    | {TURN}(?:assistant|model)\b""",
    regex.IGNORECASE | regex.DOTALL | regex.VERBOSE,
)
# <t> of the pointer-generator, <q> of PreSumm, <n> of PEGASUS, [X_SEP] of ProphetNet, and so on.
BREAK = regex.compile(
    r"</?(?:[snqtp]|sent|sep|[sx]_sep|eos|br ?/?)>|\[(?:(?:[sx]_)?sep|eos)\]|<0x0A>"
    r"|<[|｜][^\s<>]{1,40}[|｜]>|<(?:start|end)_of_turn>|(?-i:(?:\\r)?\\n)",
    regex.IGNORECASE,
)
PADDING = regex.compile(
    r"<(?:pad|bos|sos|cls|mask|extra_id_\d+)>|\[(?:pad|bos|cls|mask|unused\d+)\]", regex.IGNORECASE
)
# The joints of subword-nmt and OpenNMT, and a terminal's colours.
INSIDE_A_WORD = regex.compile(r"@@(?: |$)| ?￭ ?|\x1b\[[\d;]*m")
WORD_EDGE = regex.compile("▁|</w>")  # where these stand for the spaces, a space is a joint

PIECE = regex.compile(r" ##(?=\w)")
NUMBER = regex.compile(r"##(?![\w#])|##(?:st|nd|rd|th|k?m|kg|bn)\b")  # as Gigaword masks one
BYTE = regex.compile(r"<0x(?!0A)[\dA-F]{2}>")


def unmarked(text: str) -> str:
    """The text with a line break for each sentence marker, and with no other mark."""
    parts = BREAK.split(PADDING.sub(" ", INSIDE_A_WORD.sub("", NOT_THE_ANSWER.sub("<n>", text))))
    if any(map(WORD_EDGE.search, parts)):
        parts = [WORD_EDGE.sub(" ", part.replace(" ", "")) for part in parts]
    if parts == [text]:
        return text
    return "\n".join(filter(None, map(str.strip, parts)))


def joined(texts: Sequence[str]) -> list[str]:
    """One system's texts with WordPiece's `clos ##es` made whole. Gigaword writes `##ers` for
    49ers, so that is done only where most `##` begin a piece."""
    whole = "\n".join(texts)
    byte = BYTE.search(whole)
    if byte or whole.count("Ġ") > 1 + len(whole.split()) // 5:  # it begins few words of Maltese
        raise UserError(
            f"The mark {byte[0] if byte else 'Ġ'} shows that these texts are a tokenizer's bytes. "
            "Decode them with that tokenizer, and score the result."
        )
    numbers = len(NUMBER.findall(whole))
    if len(PIECE.findall(NUMBER.sub("", whole))) <= numbers:
        return list(texts)
    return [PIECE.sub("", text) for text in texts]
