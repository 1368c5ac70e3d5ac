"""Every documented result keeps its columns and values. Choose a family with -k; see pinning.py."""

import re
from pathlib import Path

import pytest
from pinning import FAMILIES, computed, differences, pinned

MANUAL = Path(__file__).parents[1] / "docs" / "api.md"
# Code in the manual's tables of parts that names no part or column.
OTHER_WORDS = {"group", "peak_hemisphere", "peak_vertex", "peak_ms", "regression_power"}


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, tmp_path_factory):
    return request.param, computed(request.param, tmp_path_factory.mktemp("pins"))


def test_nothing_has_changed(family):
    name, now = family
    if found := differences(now, pinned(name)):
        pytest.fail("\n".join(found), pytrace=False)


def documented():
    """Each result's name, with the parts and columns that its row names."""
    rows = {}
    for line in MANUAL.read_text("utf-8").partition("### Stored results")[2].splitlines():
        if line.startswith("| `"):
            cells = line.strip("|").split("|")
            stored = len(cells) == 2
            text = cells[1 if stored else 2].partition("Ask ")[0]
            words = set(re.findall(r"`(\w+)`", text)) - OTHER_WORDS
            words |= rows["group"] if "As `group`" in text else set()
            words |= {"simulated", "methods", "notes"} if stored else {"simulated"}
            rows |= dict.fromkeys(re.findall(r"`(.+?)`", cells[0]), words)
    return rows


def test_every_result_and_part_in_the_manual_has_a_pin():
    held = {}
    for name in FAMILIES.keys() - {"commands", "report"}:
        for result, parts in pinned(name).items():
            columns = (column for pin in parts.values() for column in pin.get("columns", ()))
            held.setdefault(result.split("/")[1], set()).update(parts, columns)
    rows = documented()
    assert len(rows) >= 40
    lacking = {name: words - held.get(name, set()) for name, words in rows.items()}
    assert not {name: words for name, words in lacking.items() if words}


@pytest.mark.parametrize(
    ("part", "column", "field"),
    [("clusters", "column mass", "numbers"), ("map", "data", "weighted")],
)
def test_a_slight_change_is_found_and_named(part, column, field):
    changed = pinned("brain")
    pin = changed["brain/group/size"][part][column]
    if field == "numbers":
        pin[field][0] *= 1 + 1e-5
    else:
        pin[field] += 1e-5 * pin["rms"]
    [line] = differences(changed, pinned("brain"))
    assert line.startswith(f"result 'brain/group/size', part '{part}', {column}:")
