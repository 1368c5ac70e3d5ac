"""English function words and verb forms, for first guesses."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words(
    "the a an this that these those my your his her its our their each every some no one several"
)
PREPOSITIONS = _words(
    "aboard about above across after against along alongside among around at before behind below "
    "beneath beside between beyond by despite down during for from in inside into near of off on "
    "onto outside over past through throughout to toward towards under underneath until up upon "
    "with within without"
)
AUXILIARIES = _words(
    "am is are was were has have had do does did will would can could shall should may might must"
)
RELATIVES = _words("who that which")
_IRREGULAR_PAST = _words(
    "ate became beaten began bent bit blew blown bought bound bred broke broken brought built "
    "burnt burst came cast caught chose chosen cut dealt drank drawn drew driven drove dug eaten "
    "fed fell felt fled flew flown flung forgot fought found froze frozen gave given got grew "
    "grown heard held hid hidden hit hung hurt kept knew known laid led left lent lit lost made "
    "meant met paid put ran rang read ridden rode rose run said sang sank sat saw seen sent set "
    "shook shot shown shut slept slid sold sought sped spent split spoke spread spun stole stolen "
    "stood struck stuck stung sung sunk swam swept swung taken taught thought threw thrown told "
    "took torn understood went woke won wore worn written wrote"
)
OBJECT_PRONOUNS = _words("me you him it us them something someone nothing everything")


def is_past(word: str) -> bool:
    return word in _IRREGULAR_PAST or (len(word) > 3 and word.endswith("ed"))
