"""A word has an id as an item does, so that a measure or a trial can be of a word."""


def word_id(item_id: str, position: int) -> str:
    """The position counts the words between spaces, from 1."""
    return f"{item_id}#{position}"


def item_and_position(word: str) -> tuple[str, int]:
    item_id, _, position = word.rpartition("#")
    return item_id, int(position)
