"""How frequent a word is in each language that wordfreq has counts for."""

import math
from collections.abc import Iterable

from syntrace.analysis.stimuli.words import core_span, plain

_NAMES_AND_CODES = """
Arabic ar Bengali bn Bulgarian bg Catalan ca Chinese zh Czech cs Danish da Dutch nl English en
Filipino fil Finnish fi French fr German de Greek el Hebrew he Hindi hi Hungarian hu Icelandic is
Indonesian id Italian it Japanese ja Korean ko Latvian lv Lithuanian lt Macedonian mk Malay ms
Norwegian nb Persian fa Polish pl Portuguese pt Romanian ro Russian ru Serbo-Croatian sh Slovak sk
Slovenian sl Spanish es Swedish sv Tamil ta Turkish tr Ukrainian uk Urdu ur Vietnamese vi
"""
LANGUAGES = dict(zip(_NAMES_AND_CODES.split()[::2], _NAMES_AND_CODES.split()[1::2], strict=True))
# wordfreq would segment these with further libraries, but the user has put spaces between words.
_LOOKED_UP_WHOLE = ("ja", "ko", "zh")


def zipf_frequencies(words: Iterable[str], language: str) -> dict[str, float]:
    """log10 of each word's occurrences per billion words; NaN for one that is not in the counts."""
    import wordfreq

    code = LANGUAGES[language]

    def zipf(word: str) -> float:
        if code not in _LOOKED_UP_WHOLE:
            return wordfreq.zipf_frequency(word, code) or math.nan
        share = wordfreq.get_frequency_dict(code).get(word[slice(*core_span(word))].casefold())
        return round(wordfreq.freq_to_zipf(share), 2) if share else math.nan

    return {word: zipf(plain(word)) for word in set(words)}
