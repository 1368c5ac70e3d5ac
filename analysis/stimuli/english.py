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
    "took torn understood went woke won wore worn written wrote "
    "begun bitten bled born borne clung crept done drunk fallen forbidden forgiven forgotten gone "
    "gotten knelt leapt mown rung sewn shaken shone slain sown spilt spoken sprang sworn wept "
    "withdrawn woken woven"
)
OBJECT_PRONOUNS = _words("me you him it us them something someone nothing everything")
PRONOUNS = OBJECT_PRONOUNS | _words(
    "i he she we they there here everyone anyone anything somebody everybody anybody nobody none "
    "all both many most few either neither another others such"
)
QUESTION_WORDS = _words("who whom whose what which where when why how whoever whatever")
SUBORDINATORS = _words(
    "after although as because before if once since though unless until when whenever while"
)
COORDINATORS = _words("and but or nor so yet than")
NUMBERS = _words("two three four five six seven eight nine ten twelve twenty")
TIMES = _words("day week month year morning afternoon evening night time moment summer winter")
_ADVERBS = _words(
    "again almost already also always even ever first instead just later maybe never not now often "
    "perhaps please quite rather seldom sometimes soon still then thus today tomorrow too very "
    "well yes yesterday"
)
_NOUNS_IN_LY = _words(
    "ally assembly belly bully butterfly family fly jelly lily rally reply supply"
)
_NOT_PAST = _words(
    "breed creed deed feed greed hatred hundred indeed naked need reed sacred seed shed sled speed "
    "steed weed wicked"
)
# Verbs of state, which a sentence about the past may well have in the present.
_STATIVE = _words(
    "appear become believe belong consist contain cost depend deserve feel get hate hold include "
    "keep know lack like live look love mean need owe own prefer remain require resemble seem "
    "smell sound stay taste want weigh"
)


def is_past(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("ed") and word not in _NOT_PAST
    return regular or word in _IRREGULAR_PAST


def is_stative(word: str) -> bool:
    return word.removesuffix("s") in _STATIVE


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOUNS_IN_LY)
