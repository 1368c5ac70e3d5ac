"""Plots as PDF, SVG, PNG or TIFF, alone or as lettered panels, at the size of a journal."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import matplotlib
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text
from PIL import Image

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import replacing
from syntrace.analysis.plots.cortex.offscreen import font_file
from syntrace.analysis.plots.description import Map, Plot, spanned
from syntrace.analysis.plots.matplotlib_parts import brain_height, draw_axes, draw_brain, text_scale
from syntrace.analysis.plots.matplotlib_surround import Footer, Header
from syntrace.analysis.plots.page import MM_PER_INCH, Page, panel_letter

_USUAL = Page()
_USUAL_WIDTH = _USUAL.width_mm / MM_PER_INCH  # at which a plot has the height that it asks for
_NARROW = 5  # inches
_STYLE = {
    "text.parse_math": False,  # or a user's "$" would start a formula
    "axes.titlesize": "medium",
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "axes.labelpad": 2.5,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.2,
    "legend.labelspacing": 0.35,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "lines.markersize": 3,
    "lines.linewidth": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "syntrace",
    "pdf.fonttype": 42,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_COLLAPSED = "constrained_layout not applied"
_MOST_PIXELS = 80e6
_PREVIEW_PIXELS = 1400  # along the longer side
_styling = threading.Lock()  # Matplotlib's style is global


class Crowded(InputError):
    def __init__(self) -> None:
        super().__init__(
            "At this size the text leaves no room for the plot. Make the figure larger, the font "
            "smaller, or the panels in a row fewer."
        )


def save_plot(
    plot: Plot, paths: Sequence[Path], progress: Progress, simulated: bool = False, dpi: int = 300
) -> None:
    """At the usual size. `simulated` marks a plot whose note does not say so."""
    with journal_style(_USUAL, progress):
        figure = render(plot, simulated=simulated)
        for path in paths:
            progress.check()
            with replacing(path) as temporary:
                try:
                    _write(figure, temporary, path.suffix, dpi)
                except Crowded:  # here nobody can choose another size
                    figure.set_layout_engine("none")
                    _write(figure, temporary, path.suffix, dpi)
            figure.set_layout_engine("none")  # laid out once, so that the files agree


def save_figure(plots: Sequence[Plot], page: Page, path: Path, progress: Progress) -> None:
    """The path's suffix gives the format."""
    with journal_style(page, progress):
        figure = render(*plots, page=page)
        width, height = figure.get_size_inches() * page.dpi
        if width * height > _MOST_PIXELS:
            raise InputError(
                f"That makes {width:,.0f} × {height:,.0f} pixels, which is too many. "
                "Choose a lower resolution or a smaller size."
            )
        progress.update(0.5)
        with replacing(path) as temporary:
            _write(figure, temporary, path.suffix, page.dpi)
            progress.check()


def preview(plots: Sequence[Plot], page: Page, progress: Progress) -> tuple[bytes, float, float]:
    """A PNG for the screen, and the figure's width and height in mm."""
    with journal_style(page, progress):
        figure = render(*plots, page=page.model_copy(update={"dpi": 200}))
        progress.check()
        width, height = figure.get_size_inches().tolist()
        _write(figure, png := io.BytesIO(), ".png", _PREVIEW_PIXELS / max(width, height))
    return png.getvalue(), width * MM_PER_INCH, height * MM_PER_INCH


@contextmanager
def journal_style(page: Page = _USUAL, progress: Progress | None = None) -> Iterator[None]:
    with (progress or Progress()).holding(_styling), matplotlib.rc_context():
        matplotlib.rcdefaults()  # a user's own settings could ask for TeX
        sizes = {"font.size": page.font_pt, "legend.fontsize": page.font_pt * 7 / 8}
        matplotlib.rcParams.update(_STYLE | sizes)  # type: ignore[arg-type]
        warnings.filterwarnings("error", _COLLAPSED)
        yield


def render(*plots: Plot, page: Page = _USUAL, simulated: bool = False) -> Figure:
    """Inside `journal_style`. Each row of panels has three bands: headers, plots and legends."""
    columns, whole = page.columns(len(plots)), page.width_mm / MM_PER_INCH
    width = whole / columns
    letters = [panel_letter(at) if len(plots) > 1 else "" for at in range(len(plots))]
    headers = [
        Header(plot, letter, page.titles, simulated or plot.simulated, width)
        for plot, letter in zip(plots, letters, strict=True)
    ]
    footers, bands = [Footer(plot, width) for plot in plots], []
    for first in range(0, len(plots), columns):
        own = slice(first, first + columns)
        bands.append(max(header.height for header in headers[own]))
        bands.append(max(_body_height(plot, width) for plot in plots[own]))
        bands.append(max(footer.height for footer in footers[own]))
    if page.height_mm:
        growth = 1 + (page.height_mm / MM_PER_INCH - sum(bands)) / sum(bands[1::3])
        if growth < 0.1:
            raise Crowded
        bands[1::3] = [growth * band for band in bands[1::3]]
    figure = Figure((whole, sum(bands)), layout="constrained")
    ratios = [max(band, 1e-3) for band in bands]
    grid = figure.add_gridspec(len(bands), columns, height_ratios=ratios, hspace=0, wspace=0)
    for at, plot in enumerate(plots):
        band, column = 3 * (at // columns), at % columns
        body = figure.add_subfigure(grid[band + 1, column])
        _draw_body(body, plot, width, bands[band + 1], page.dpi)
        headers[at].draw(figure, column * width, sum(bands[band:]))
        footers[at].draw(figure, column * width, sum(bands[band + 2 :]))
    for text in figure.findobj(Text):
        _find_font(text)
    return figure


def _body_height(plot: Plot, width: float) -> float:
    """In inches. A narrow plot keeps most of its height, since its text does not shrink."""
    rows, columns = plot.shape
    if plot.maps and not plot.all_axes:
        most = 3.6 if rows == 1 else 2.2
        return rows * max(brain_height(m, plot.camera, width / columns, most) for m in plot.maps)
    usual = (plot.height or min(1.6 + 1.4 * rows, 9.5)) - 0.3
    return float(usual * (width / _USUAL_WIDTH) ** 0.3 * text_scale() ** 0.5)


def _draw_body(body: SubFigure, plot: Plot, width: float, height: float, dpi: int) -> None:
    rows, columns = plot.shape
    downs, acrosses = _ratios(plot.row_ratios, rows), _ratios(plot.column_ratios, columns)
    if width < _NARROW * text_scale():  # a slim column must still hold its heading
        acrosses = [max(ratio, max(acrosses) / 3.2) for ratio in acrosses]
        for _, column, _, across in (spanned(own.at) for own in plot.maps):
            if across == 1:  # and a map its colour bar, which does not shrink
                acrosses[column] = max(acrosses)
    # A map across the top stands apart, or the long names on the axes below would squeeze it.
    banner = next((m for m in plot.maps if rows > 1 and spanned(m.at) == (0, 0, 1, columns)), None)
    above, skipped = body, 0
    if banner:
        halves = body.add_gridspec(2, 1, height_ratios=(downs[0], sum(downs[1:])), hspace=0)
        above, body, skipped = body.add_subfigure(halves[0]), body.add_subfigure(halves[1]), 1
    grid = body.add_gridspec(
        rows - skipped, columns, height_ratios=downs[skipped:], width_ratios=acrosses
    )
    for part in plot.parts:
        row, column, down, across = spanned(part.at)
        own_columns = slice(column, column + across)
        if part is banner:
            sheet = above.add_subplot()
        else:
            sheet = body.add_subplot(grid[row - skipped : row - skipped + down, own_columns])
        own_width = width * sum(acrosses[own_columns]) / sum(acrosses)
        own_height = height * sum(downs[row : row + down]) / sum(downs)
        if isinstance(part, Map):
            draw_brain(sheet, part, plot.camera, own_width, own_height, dpi)
        else:
            draw_axes(sheet, part, own_width, own_height)


def _write(figure: Figure, target: Path | IO[bytes], suffix: str, dpi: float) -> None:
    kind = suffix[1:].lower()
    if kind in ("tif", "tiff"):  # journals ask for no alpha channel, which Matplotlib would add
        _write(figure, png := io.BytesIO(), ".png", dpi)
        with Image.open(png) as image:
            image.convert("RGB").save(target, "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
        return
    options: dict[str, Any] = {"format": kind, "dpi": dpi, "metadata": _UNDATED.get(kind)}
    try:
        figure.savefig(target, **options)
    except UserWarning as warning:
        if _COLLAPSED in str(warning):
            raise Crowded from None
        raise


def _ratios(given: Sequence[float], count: int) -> list[float]:
    return [*given, *[1.0] * count][:count]


def _find_font(text: Text) -> None:
    """Further fonts, for scripts that Matplotlib's own lacks."""
    files = {font_file(letter, False) for letter in text.get_text() if not letter.isascii()}
    if files := files - {font_file("", False)}:
        text.set_fontfamily(["DejaVu Sans", *map(_family, sorted(files))])


@cache
def _family(file: str) -> str:
    fontManager.addfont(file)  # its list may be older than the font
    return get_font(file).family_name
