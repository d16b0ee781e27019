"""Penn Treebank tokens in lower case, as in the Gigaword files of Rush et al. (2015).

Text that is already in that form passes through unchanged, so corpus rows and typed text take
the same path. A general Treebank tokenizer cannot do that: it breaks `#.##` and `&amp;` apart.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from sumbook.text.scripts import CLOSING_QUOTES, FULL_STOPS, MARK, NOTHING, UNSPACED

Style = Literal["rush", "plain", "ptb"]

UNKNOWN = "<unk>"

ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|jr|sr|st|mt|ft|sen|rep|gov|gen|lt|col|capt|sgt|maj|adm|rev|"
    "corp|inc|co|cos|ltd|bros|bhd|dept|vs|etc|ave|blvd|jan|feb|aug|sept|oct|nov|dec|"
    "ala|ariz|calif|colo|conn|fla|ga|ind|kan|ky|md|mich|minn|mont|neb|nev|okla|tenn|va|vt|wis|wyo"
)
# These also end sentences ("she is ill."), so they keep the stop only in mid-sentence.
AMBIGUOUS = "no|ill|mass|miss|wash|pa|la|mo|ore|del|ark"


def _token_pattern(mark: str, unspaced: str) -> re.Pattern[str]:
    character = rf"(?:(?!{unspaced})[^\W_]|\d|\#)"  # a letter, a digit, or one already masked
    return re.compile(
        rf"""
          <unk> | -[lr][rsc]b- | `` | '' | --+ | \.\.\.+
        | '(?:s|re|ve|ll|d|m|em|n'|[\d\#]{{2}}s?) (?!{character})     # 's, '90s
        | [a-z]{{1,2}}\$                                              # us$
        | (?: (?:[a-z]\.){{2,8}} (?!{character})                      # u.s., also in anti-u.s.-led
            | (?<!\S)\.(?=[\d\#])                                     # the point of .25
            | (?!{unspaced})[^\W\d_] {mark}* | [\d\#]
            | (?<=[\w\#.]) (?<!{unspaced}) (?:-|\\?/|&amp;|&) (?={character})  # tie-up, 9/11, at&t
            | (?<={character}) ['.] (?={character})                   # o'neill, 0.25, example.com
            | (?<=[\d\#]) [,:] (?=[\d\#])                             # 1,000 and 10:30
          )+
        | {unspaced} {mark}*
        | &amp; | \\/ | \S
        """,
        re.VERBOSE | re.IGNORECASE,
    )


TOKEN = _token_pattern(MARK, UNSPACED)
SPACED_TOKEN = _token_pattern(NOTHING, NOTHING)
PILED_MARKS = re.compile(rf"({MARK}{{30}}){MARK}+")  # normalizing sorts them, in quadratic time
KEEPS_STOP = re.compile(rf"[a-z]|{ABBREVIATIONS}")
MAY_KEEP_STOP = re.compile(AMBIGUOUS)
MID_SENTENCE = re.compile(r"\.\s*[a-z\d#,;.)-]")
CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m|(?<=^can)not)")
OPENING = re.compile(r"""(?:^|(?<=[\s(\[{]))(?:(")(?=\S)|'(?=(?-i:[A-Z])|[a-z]{4}))""", re.I)

TYPOGRAPHY = str.maketrans({"“": " `` ", "”": " '' ", "‘": " ` ", "’": "'", "—": " -- ", "–": "-"})
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")  # in text pasted from the web
ESCAPES = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
PTB_SPELLINGS = {**ESCAPES, "`": "'", "£": "#", "€": "$"}
SPACED_DASH = re.compile(r"(?<!\S)–(?!\S)")
STOPS = {*".!?", *FULL_STOPS}
CLOSERS = {"''", "'", "-rrb-", ")", *CLOSING_QUOTES, *STOPS}
ENDS_IN_STOP = re.compile(r".*[a-z]\.")
LONGEST_CHUNK = 60  # characters; this bounds the memory of `_chunk_tokens`


class Piece(NamedTuple):
    """A token as its text spells it."""

    text: str
    touching: bool  # whether it follows the one before with no space


def tokenize(text: str, style: Style = "rush", any_script: bool = True) -> list[str]:
    """Split `text` into lower-case tokens. `UNK` and `<unk>` both become `<unk>`.

    The "rush" style also turns each digit into `#` and escapes brackets, slashes and ampersands
    as the Gigaword files do. The "plain" style keeps them, as Lopyrev (2015) does. The "ptb" style
    is that of See et al.'s CNN/Daily Mail: it keeps digits, escapes brackets, and spells
    quotes, dashes and currencies as their tokenizer did.

    With `any_script`, each character of a script without spaces, such as Chinese, is a token, and
    a combining mark stays in its word. Without it, a run of letters is a word, and a mark ends it.
    """
    tokens: list[str] = []
    for chunk in text.split():
        if chunk.isalpha() and chunk.islower() and chunk.isascii() and chunk != "cannot":
            tokens.append(chunk)
        elif len(chunk) <= LONGEST_CHUNK and (found := _chunk_tokens(chunk, style, any_script)):
            tokens += found
        else:
            return tokenize_whole(text, style, any_script)
    return tokens


@lru_cache(2**17)
def _chunk_tokens(chunk: str, style: Style, any_script: bool) -> list[str] | None:
    """None if the tokens depend on what follows. Only one rule looks across white space: the one
    for the stop of "no." and its like."""
    tokens = tokenize_whole(chunk, style, any_script)
    if tokens[-1:] == ["."] and tokenize_whole(f"{chunk} a", style, any_script) != [*tokens, "a"]:
        return None
    return tokens


def tokenize_whole(text: str, style: Style, any_script: bool = True) -> list[str]:
    """`tokenize` gives the same tokens sooner, by remembering those of each run of characters."""
    if style == "ptb":
        text = SPACED_DASH.sub("--", text)
    tokens = [piece.text.lower() for piece in pieces(text, any_script)]
    if style == "ptb":
        return [PTB_SPELLINGS.get(token, token) for token in tokens]
    return [_escape(token) for token in tokens] if style == "rush" else tokens


def pieces(text: str, any_script: bool = True) -> list[Piece]:
    """The rules themselves. Each token still has its capitals and digits."""
    if not text.isascii():
        text = PILED_MARKS.sub(r"\1", INVISIBLE.sub("", text))
        text = unicodedata.normalize("NFKC", text).translate(TYPOGRAPHY)
    text = OPENING.sub(lambda quote: " `` " if quote[1] else " ` ", text).replace('"', " '' ")
    found: list[Piece] = []
    end = 0
    for match in (TOKEN if any_script else SPACED_TOKEN).finditer(text):
        token = UNKNOWN if match[0] == "UNK" else match[0]
        touching, end = bool(found) and match.start() == end, match.end()
        if token == "." and touching and _is_abbreviation(found[-1].text.lower(), text, end - 1):
            found[-1] = found[-1]._replace(text=f"{found[-1].text}.")
        elif parts := CLITIC.fullmatch(token.lower()):
            size = len(parts[2])
            found += Piece(token[:-size], touching), Piece(token[-size:], True)
        else:
            found.append(Piece(token, touching))
    return found


def _is_abbreviation(word: str, text: str, stop: int) -> bool:
    if MAY_KEEP_STOP.fullmatch(word):
        return bool(MID_SENTENCE.match(text, stop))
    return bool(KEEPS_STOP.fullmatch(word))


def _escape(token: str) -> str:
    if token.isalpha():
        return token
    token = re.sub(r"\d", "#", ESCAPES.get(token, token))
    return re.sub(r"&(?!amp;)", "&amp;", re.sub(r"(?<!\\)/", r"\\/", token))


def sentences(paragraph: str, style: Style = "rush", any_script: bool = True) -> list[list[str]]:
    """The tokens of each sentence. A sentence ends at `.`, `!`, `?` or a stop such as `。`."""
    tokens = tokenize(paragraph, style, any_script)
    found = [tokens] if tokens and STOPS.isdisjoint(tokens[:-1]) else split_at_stops(tokens)
    if found and ENDS_IN_STOP.fullmatch(found[-1][-1]):
        found[-1].append(".")  # the stop of a final "U.S." does two jobs
    return found


def split_at_stops(tokens: list[str]) -> list[list[str]]:
    found: list[list[str]] = []
    ended = True
    for token in tokens:
        if ended and not (found and token in CLOSERS):
            found.append([])
            ended = False
        found[-1].append(token)
        ended = ended or token in STOPS
    return found
