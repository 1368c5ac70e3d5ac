"""What an edit of the items may have done that its author did not mean."""

from itertools import zip_longest

from syntrace.analysis.numerals import suggests_thousands
from syntrace.analysis.stimuli.items import ItemTable


def remark_on_edit(before: ItemTable, after: ItemTable) -> str:
    return " ".join(filter(None, [_on_roles(before, after), _on_thousands(before, after)]))


def _on_roles(before: ItemTable, after: ItemTable) -> str:
    for old, new in zip(before.items, after.items, strict=False):
        if old.sentence != new.sentence and new.sentence and old.roles:
            kept = old.with_sentence(new.sentence).roles
            if not kept:
                return "The sentence is new, so its roles were guessed again. Check them below."
            if lost := [role for role in old.roles if role not in kept]:
                return f"The edit left no word for {', '.join(lost)}. Click a word below to set it."
    return ""


def _on_thousands(before: ItemTable, after: ItemTable) -> str:
    """A new 4.200 in a column of counts."""
    changed = [(old, new) for old, new in zip_longest(before.items, after.items) if old is not new]
    for index, name in enumerate(after.user_columns):
        written = [
            new.values[index]
            for old, new in changed
            if new and "." in new.values[index] and not (old and new.values[index] in old.values)
        ]
        if not written:
            continue
        wholes = (item.values[index] for item in after.items if item.values[index].isdecimal())
        widest = max(wholes, key=len, default="")[:3]
        for text in written:
            if suggests_thousands([widest, text]):
                return (
                    f'In "{name}", the point in {text} is read as a decimal point. '
                    f"If it marks thousands, write {text.replace('.', '')}."
                )
    return ""
