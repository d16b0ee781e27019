"""The story in what a person pastes, without its markup, title, byline, date and dateline.

The twin of this file is book/_static/try/pasted.js, which gets its patterns from here.
"""

import html
import re
from html.entities import html5

from sumbook.usertext.english import DANGLING, LISTS, OPENERS
from sumbook.usertext.sentences import ABBREVIATED, FINISHED, HAS_STOP, split

_ASIDES = "script style head title nav header footer aside figure figcaption"
_NOTICES = "cookie|consent|advert|newsletter"  # in a class or an id
_BLOCKS = r"p|div|br|hr|li|ul|ol|h[1-6]|blockquote|article|section|main|body|tr"
_ATTRIBUTES = r"(?:[\s/][^<>]*)?>"
_EMOJI = "[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d?"

# Each pattern, and what takes its place, in the order in which they apply.
MARKUP = {
    "line end": (r"\r\n?|[\u2028\u2029]", "\n"),
    "comment": (r"(?s)<!--.*?(?:-->|$)", ""),
    **{
        tag: (rf"(?is)<{tag}{_ATTRIBUTES}(?:(?!<{tag}).)*?</{tag}>", "\n\n")
        for tag in _ASIDES.split()
    },
    "notice": (rf"(?is)<div\s[^<>]{{0,200}}?(?:{_NOTICES})(?:(?!<div).){{0,2000}}?</div>", "\n\n"),
    "block tag": (rf"(?i)</?(?:{_BLOCKS}){_ATTRIBUTES}", "\n\n"),
    "other tag": (rf"(?i)<[/!?]?(?!unk>)[a-z][\w:-]*{_ATTRIBUTES}", ""),
    "front matter": (r"(?s)^---\n\w+:.{0,2000}?\n---\n", ""),
    "code": (r"(?ms)^```.*?(?:\n```|(?!.))", ""),
    "image": (r"!\[[^\[\]]*\]\([^()]*\)", ""),
    "link": (r"\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)", r"\1"),
    "footnote": (r"\[\^?\d{1,3}\]", ""),
    "rule or table row": (r"(?m)^(?:[-=*_]{3,} *|\|.*\| *)$", ""),
    "block quote": (r"(?m)^(?:> ?)+", ""),
    "heading": (r"(?m)^#{1,6} (?![a-z])(.*)", "\n\\1\n"),  # "## killed" has a masked number
    "bullet": (r"(?m)^ *[-*+•] (?=\D)", "\n"),
    "emphasis": (r"(?<![\w*])[*_]{1,3}(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}(?![\w*])", ""),
    "inline code": (r"(?<![\w`])`(\w[^`'\n]{0,80})`", r"\1"),
}
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,8});")
SPELLING = {
    "address": (r"<?https?://(?:www\.)?([\w.-]*\w)(?:[/?#:](?:\S*[\w/])?)?>?", r"\1"),
    "last emoji": (rf" ?{_EMOJI}(?!\w)", ""),
    "other emoji": (_EMOJI, " "),
    "closing hashtags": (r"(?m)(?<=[.!?])(?: [#@][A-Za-z]\w*)+ *$", ""),
    "hashtag or handle": (r"(?<!\S)(?:#(?=[A-Z])|@(?=\w))", ""),
    "wire's slug": (r"(?m)^(?:(?:UPDATE|WRAPUP) \d{1,2}-|(?:CORRECTED|REFILE|RPT)-)+", ""),
    "apostrophe": (r"(?<=\w)[´`ʼ‘′](?=\w)", "'"),
    "hyphen or minus": (r"[\u2010-\u2012\u2212]|(?<=\d)—(?=\d)", "-"),
    "space": (r"[^\S\n]+", " "),
    "indent": (r"(?m)^ | $", ""),
}

_NAME = r"(?:[A-ZÀ-Þ\d][\w.'’/&-]{0,20}(?::\d\d)?|de|del|da|am|es|and|[ap]\.?m\.?)"
_NAMES = rf"{_NAME}(?:\ {_NAME}){{0,4}}"
_PLACE = rf"{_NAMES}(?:,\ {_NAMES}){{0,3}}"
_DASH = r"(?:\ ?(?:—|--)\ ?|\ [-–_|]\ )"
_AGENCY = r"AFP|ANI|AP|BBC|CNN(?:\ Business)?|dpa|IANS|PRNewswire|PTI|Reuters|TASS|UPI|Xinhua"
_ACRONYM = "|".join(word for word in LISTS["capitals"] if word.isupper() and word.isalpha())
DATELINE = re.compile(
    rf"""^(?:
      (?:{_PLACE},?\ )? \([A-Z][\w\ ./&-]{{1,30}}\) (?:{_DASH}|\ ?-\ ?)  # PARIS (AFP) -
    | (?:{_PLACE},?\ )? [(\[/] (?:{_AGENCY}) [)\]/] (?:{_DASH}|[:.]?\ ?)
    | (?!(?:{_ACRONYM})\b) (?=[A-ZÀ-Þ][A-ZÀ-Þ.\ ]{{2}}[A-ZÀ-Þ.\ ]{{0,20}}[A-ZÀ-Þ.])  # NEW DELHI:
      (?=\S{{4}}|\S+\ [A-Z]{{2}}) {_PLACE} (?!(?<=\d){_DASH}\d) (?:{_DASH}|:\ |\ •\ )
    | (?=[^—,\d]{{0,40}}[—,\d]) {_PLACE} {_DASH} (?!\d|[^.]*{_DASH})  # Paris, 4 March -
    | (?=[^:]{{0,30}}\d{{4}}:) {_PLACE} :\                            # 4 March 2026:
    ) (?=[^a-z\ ]\S*(?:\ \S+){{2}})""",
    re.VERBOSE,
)
BYLINE = re.compile(
    rf"""  (?:{_NAME},?\ |(?:in|for|at|on|by|updated|published|[|·-]):?\ ){{1,20}} {_NAME} $
        | (?i: (?:last\ |file\ )?
          (?:photo|image|picture|credit|source|author|published|updated) s?: )""",
    re.VERBOSE,
)
FIRST_WORD = re.compile(r"[A-Z][a-z]*(?= )")
LONGEST_TITLE = 25  # words
FULL_LINE = 0.75  # of the longest line of its paragraph


def story(text: str) -> str:
    """One paragraph a line. It starts at the first that has a full stop and is no byline."""
    text = _replaced(text, MARKUP)
    text = _replaced(ENTITY.sub(_unescaped, text), SPELLING)
    paragraphs = [each for block in text.split("\n\n") for each in _unwrapped(block)]
    start = next((at for at, each in enumerate(paragraphs) if _is_story(each)), 0)
    return DATELINE.sub("", "\n".join(paragraphs[start:]))


def _unescaped(entity: re.Match[str]) -> str:
    """`html.unescape` alone would find the "&not" in "&notes;"."""
    return html.unescape(entity[0]) if "#" in entity[0] or entity[0][1:] in html5 else entity[0]


def _replaced(text: str, rules: dict[str, tuple[str, str]]) -> str:
    for pattern, replacement in rules.values():
        text = re.sub(pattern, replacement, text)
    return text


def _is_story(paragraph: str) -> bool:
    if paragraph.count(" ") >= LONGEST_TITLE:
        return True
    stops = [each for each in split(paragraph) if FINISHED.search(each) and HAS_STOP.search(each)]
    return bool(stops) and not BYLINE.match(paragraph)


def _unwrapped(block: str) -> list[str]:
    lines = [line for line in block.split("\n") if line]
    width = max(map(len, lines), default=0)
    paragraphs: list[list[str]] = []
    for line in lines:
        if not (paragraphs and _wraps(paragraphs[-1][-1], line, width)):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return [" ".join(paragraph) for paragraph in paragraphs]


def _wraps(line: str, following: str, width: int) -> bool:
    """Whether `following` goes on with a sentence for which `line` had no more room."""
    if FINISHED.search(line):
        return bool(ABBREVIATED.search(line)) and not _opens(following)
    if following[0] != following[0].upper() or line[-1] == "," or line.split(" ")[-1] in DANGLING:
        return True
    return len(line) >= FULL_LINE * width and not _opens(following)


def _opens(line: str) -> bool:
    first = FIRST_WORD.match(line)
    return bool((first and first[0].lower() in OPENERS) or DATELINE.match(line))
