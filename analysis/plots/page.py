"""The size and lettering of a figure on paper."""

from syntrace.analysis.core.settings import Settings, setting

MM_PER_INCH = 25.4
MOST_PANELS = 26  # they are lettered
WIDTHS_MM = {
    "One column": 85,
    "Two columns": 180,
    "Elsevier, one column": 90,
    "Elsevier, 1.5 columns": 140,
    "Elsevier, two columns": 190,
    "J. Neurosci., 1.5 columns": 116,
    "J. Neurosci., two columns": 176,
    "Nature, one column": 89,
    "Nature, two columns": 183,
}
_ROOM_FOR_TWO_MM = 150


class Page(Settings, frozen=True):
    width_mm: float = setting(180.0, "Width", "Of the whole figure.", unit="mm", ge=30, le=600)
    height_mm: float | None = setting(
        None, "Height", "Leave it blank to suit the plots.", unit="mm", blank="auto", ge=20, le=900
    )
    font_pt: float = setting(
        8.0, "Font size", "Of the axes. Legends are a little smaller.", unit="pt", ge=4, le=24
    )
    dpi: int = setting(
        300,
        "Resolution",
        "Of PNG and TIFF, and of brains in any format.",
        unit="dpi",
        ge=72,
        le=1200,
    )
    per_row: int | None = setting(
        None, "Panels in a row", "Leave it blank to suit the width.", blank="auto", ge=1, le=6
    )
    titles: bool = True

    def columns(self, panels: int) -> int:
        return min(panels, self.per_row or (2 if self.width_mm >= _ROOM_FOR_TWO_MM else 1))


def panel_letter(index: int) -> str:
    return chr(ord("A") + index)
