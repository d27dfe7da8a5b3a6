"""Characters that word processors and other keyboards put in place of the plain ones."""

import unicodedata

_PLAIN = {
    **dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\ufe63", "-"),
    **dict.fromkeys("\u00d7\u00b7\u22c5\u2219\u2217", "*"),
    **dict.fromkeys("\u00f7\u2215", "/"),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", " "),
    **dict.fromkeys("\u2a7d\u2266", "≤"),
    **dict.fromkeys("\u2a7e\u2267", "≥"),
    "\u02c6": "^",
}


def plain(text: str) -> str:
    """The text with look-alikes replaced one for one, so that columns stay where they were."""
    return text if text.isascii() else text.translate({ord(char): _plain_character(char) for char in set(text)})


def _plain_character(char: str) -> str:
    # Full normalisation would turn 10² into 102.
    if unicodedata.decomposition(char).startswith(("<wide>", "<font>")):
        simpler = unicodedata.normalize("NFKC", char)
        char = simpler if len(simpler) == 1 else char
    return " " if unicodedata.category(char) == "Zs" else _PLAIN.get(char, char)


def quoted(text: str, length: int = 40) -> str:
    """The text as a message shows it: short, and with nothing that a terminal would act on."""
    return repr(text if len(text) <= length else text[:length] + "...")
