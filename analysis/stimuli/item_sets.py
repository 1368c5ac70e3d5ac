"""Which items belong together, so that no test takes them for independent."""

from syntrace.analysis.stimuli.items import Item


def sets_of(items: tuple[Item, ...], propose: bool) -> dict[str, str]:
    """Each id's set. An item that belongs to none is a set of its own."""
    return {item.id: f"set {item.set}" if item.set else f"item {item.id}" for item in items}
