"""What an edit of the items may have done that its author did not mean."""

from syntrace.analysis.stimuli.items import ItemTable


def remark_on_edit(before: ItemTable, after: ItemTable) -> str:
    for old, new in zip(before.items, after.items, strict=False):
        if old.sentence != new.sentence and new.sentence and old.roles:
            kept = old.with_sentence(new.sentence).roles
            if not kept:
                return "The sentence is new, so its roles were guessed again. Check them below."
            if lost := [role for role in old.roles if role not in kept]:
                return f"The edit left no word for {', '.join(lost)}. Click a word below to set it."
    return ""
