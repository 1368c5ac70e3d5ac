"""Random orders of trials that keep to limits. Whether one exists is known before any is drawn."""

from collections import Counter
from collections.abc import Sequence
from random import Random


def separators_needed(labels: Sequence[str], most: int) -> int:
    """How many further trials it takes to keep every label to `most` in a row."""
    commonest = max(Counter(labels).values(), default=0)
    return max(0, (commonest - 1) // most - (len(labels) - commonest))


def limited_runs(labels: Sequence[str], separators: int, most: int, random: Random) -> list[str]:
    """The labels and as many "" as there are separators, with no label over `most` times in a row.

    Each is drawn from those left, among the ones after which the rest can still be placed.
    """
    left = Counter(labels) + Counter({"": separators})
    order, run = list[str](), 0

    def run_after(label: str) -> int:
        return run + 1 if order and order[-1] == label else 1

    def fits(label: str, remaining: int) -> bool:
        if label and run_after(label) > most:
            return False
        # Each other trial opens room for one more run, so only a label that is passed over suffers.
        others = (count for name, count in left.items() if name and name != label)
        return (commonest := max(others, default=0)) <= most * (remaining - commonest)

    for remaining in range(left.total(), 0, -1):
        weights = dict(+left)
        while not fits(label := random.choices([*weights], [*weights.values()])[0], remaining):
            del weights[label]
        run = run_after(label)
        order.append(label)
        left[label] -= 1
    return order


def spread(labels: Sequence[str], blanks: int, gap: int, random: Random) -> list[str]:
    """The labels in their order among that many "", with at least `gap` between neighbours."""
    is_label = [True] * len(labels) + [False] * (blanks - gap * (len(labels) - 1))
    random.shuffle(is_label)
    order, coming = list[str](), enumerate(labels)
    for placed in is_label:
        at, label = next(coming) if placed else (0, "")
        order += [*[""] * (gap if at else 0), label]
    return order
