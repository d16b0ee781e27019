"""What tokenizers, toolkits and chat templates leave in a summary. None of it is a word."""

from collections.abc import Sequence

import regex

from sumbook.errors import UserError

TURN = r"(?:<\|(?:im_start|header_start|start(?:_header_id|_of_role)?)\|>|<start_of_turn>)\s*"
# What a chat model was asked, and what it thought before it answered.
NOT_THE_ANSWER = regex.compile(
    rf"""\A.*?(?:</think(?:ing)?>|\[/(?:INST|THINK)\]|\#\#\#\ Response:|<\|channel\|>final)
    | \A(?:system|user)\n.*(?:assistant|\nmodel)\n  # decoded without the special tokens
    | \A(?-i:(?>.*?\bUSER:).*?\bASSISTANT:)
    | <think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)
    | (?:{TURN}(?:system|user)|<[|｜](?:system|user|prompter)(?:_token)?[|｜]>).*?
      (?={TURN}|<[|｜](?:assistant|chatbot_token)[|｜]>|\Z)
    | {TURN}(?:assistant|model)\b""",
    regex.IGNORECASE | regex.DOTALL | regex.VERBOSE,
)
# Where a chat model's answer begins.
ANSWER = regex.compile(
    rf"""\[/INST\] | \#\#\#\ Response: | \n(?:assistant|model)\n | \bUSER:(?:(?!USER:).)*?ASSISTANT:
    | {TURN}(?:assistant|model)\b(?!<\|channel) | <[|｜](?i:assistant|chatbot_token)[|｜]>""",
    regex.DOTALL | regex.VERBOSE,
)
# <t> of the pointer-generator, <q> of PreSumm, <n> of PEGASUS, [X_SEP] of ProphetNet, and so on.
BREAK = regex.compile(
    r"</?(?:[snqtp]|sent|sep|[sx]_sep|eos|br ?/?)>|\[(?:(?:[sx]_)?sep|eos)\]|<0x0A>"
    r"|<[|｜][^\s<>]{1,40}[|｜]>|<(?:start|end)_of_turn>|(?-i:(?:\\r)?\\n)",
    regex.IGNORECASE,
)
PADDING = regex.compile(
    r"<(?:pad|bos(?:_token)?|sos|cls|mask(?:_\d)?|extra_id_\d+|start|end|go|/?answer|/?summary)>"
    r"|\[(?:pad|bos|cls|g?mask|unused\d+|start|stop|end(?: of text)?)\]|\b[se]ostok\b"
    r"|(?<=(?:^|>) ?)(?-i:[a-z]{2}_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}|__[a-z]{2,3}__) ",  # a language
    regex.IGNORECASE,
)
# The joints of subword-nmt and OpenNMT, and a terminal's colours.
INSIDE_A_WORD = regex.compile(r"@@(?: |$)| ?￭ ?|\x1b\[[\d;]*m")
WORD_EDGE = regex.compile("▁|</w>")  # where these stand for the spaces, a space is a joint

PIECE = regex.compile(r" ##(?=\w)")
NUMBER = regex.compile(r"##(?![\w#])|##(?:st|nd|rd|th|k?m|kg|bn)\b")  # as Gigaword masks one
BYTE = regex.compile(r"<0x(?!0A)[\dA-F]{2}>")

# What is wrapped around a summary, if most of a file's have it.
WRAPPING = regex.compile(r"""^(?:```\w*\s*)?\{\s*"\w+":|^<(?!unk>)\w+>|</?(?!unk>)\w+>$""", regex.I)
# What no rule can undo, and what to do about it.
UNDECODED = {
    r"&apos;": "Moses's escapes, such as &apos;. Run its detokenizer first",
    r"\w[^\w<]*+(?:<\|endoftext\|>\s*)++\w": "text after <|endoftext|>. Save each summary alone",
}
ROW_NUMBER = regex.compile(r"(?:[A-Z]+ )?(\d{1,6})(?:[.,:)](?!\d)| \|\|\|)")


def unmarked(text: str) -> str:
    """The text with a line break for each sentence marker, and with no other mark."""
    parts = BREAK.split(PADDING.sub(" ", INSIDE_A_WORD.sub("", NOT_THE_ANSWER.sub("<n>", text))))
    if any(map(WORD_EDGE.search, parts)):
        parts = [WORD_EDGE.sub(" ", part.replace(" ", "")) for part in parts]
    if parts == [text]:
        return text
    return "\n".join(filter(None, map(str.strip, parts)))


def require_one_answer(summaries: Sequence[str]) -> None:
    """Of two answers, the first may be a prompt's example, or the second a model that ran on."""
    for row, text in enumerate(summaries, 1):
        if first := ANSWER.search(text):
            turns = [text[: first.end()], *ANSWER.split(text[first.end() :])]
            if sum(any(map(str.isalnum, unmarked(turn))) for turn in turns) > 1:
                raise UserError(
                    f"Row {row:,} has several turns of a chat, and more than one could be the "
                    "summary. Save each summary alone."
                )


def require_bare(summaries: Sequence[str], file: str) -> None:
    """Refuse a file whose summaries are numbered, or wrapped in JSON or in a mark that we lack."""
    for pattern, fault in UNDECODED.items():
        if any(map(regex.compile(pattern).search, summaries)):
            raise UserError(f"{file} has {fault}.")
    texts = [unmarked(text).strip() for text in summaries[:100]]
    found = [mark[0] for text in texts if (mark := WRAPPING.search(text))]
    numbers = [mark for text in texts if (mark := ROW_NUMBER.match(text))]
    if len({mark[1] for mark in numbers}) == len(texts):
        found = [mark[0] for mark in numbers]
    if len(texts) > 2 and all(regex.fullmatch(r"\d+(?:,? \d+){2,}", text) for text in texts):
        raise UserError(f"{file} has token ids. Decode them first.")
    if len(found) > max(len(texts) / 2, 2):
        raise UserError(
            f"{file}: most rows have a mark such as {found[0]!r}, which would be scored as a word. "
            "Save each summary alone."
        )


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
