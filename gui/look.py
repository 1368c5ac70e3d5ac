"""The window's colours and the style of its bars and tabs, in light and in dark."""

from typing import NamedTuple

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from syntrace import resources
from syntrace.gui import icons


class _Theme(NamedTuple):
    window: str
    base: str  # of lists, fields and the tool bar
    button: str
    line: str
    text: str
    faint: str
    disabled: str
    accent: str
    chosen: str  # behind the current workspace and question


_LIGHT = _Theme(
    *("#f3f4f6", "#ffffff", "#fafbfc", "#d5d9df"),
    *("#1d2228", "#565f6b", "#9aa1ab", "#1f6fc9", "#dfebfa"),
)
_DARK = _Theme(
    *("#2a2d33", "#1e2025", "#3b4048", "#454b55"),
    *("#e8eaed", "#aab1bb", "#747b86", "#3478cc", "#2b4261"),
)

# Fields and buttons are left to Fusion, whose arrows and focus marks a style sheet would lose.
_STYLE = """
QMenuBar {{ background: {base}; }}
QMenuBar::item {{ background: transparent; padding: 3px 9px; }}
QMenuBar::item:selected {{ background: {chosen}; }}
QToolBar {{ border: none; border-bottom: 1px solid {line}; spacing: 2px; padding: 0 4px; }}
QToolBar#Workspaces {{ background: {base}; }}
QToolBar#Panels {{ background: {window}; }}
QToolBar QToolButton, QStatusBar QToolButton {{
    border: 1px solid transparent; border-radius: 4px; padding: 1px 3px; background: transparent;
}}
QToolBar QToolButton:hover, QStatusBar QToolButton:hover,
QToolBar QToolButton:focus, QStatusBar QToolButton:focus {{ border-color: {accent}; }}
QToolBar QToolButton:checked, QToolBar QToolButton:pressed {{ background: {chosen}; }}
QToolBar QToolButton#qt_toolbar_ext_button {{ padding: 0; }}
QStatusBar {{ border-top: 1px solid {line}; }}
Flyout {{ background: {window}; border: 1px solid {disabled}; border-top-right-radius: 4px; }}
QStatusBar::item {{ border: none; }}
QStatusBar QLabel {{ color: {faint}; }}
QStatusBar QProgressBar {{ border: none; border-radius: 4px; background: {line}; }}
QStatusBar QProgressBar::chunk {{ border-radius: 4px; background: {accent}; }}
QMainWindow::separator {{ background: {window}; width: 5px; height: 5px; }}
QMainWindow::separator:hover {{ background: {accent}; }}
QDockWidget {{ titlebar-close-icon: url("{close}"); titlebar-normal-icon: url("{undock}"); }}
QDockWidget::title {{ background: {window}; padding: 4px 6px; }}
QDockWidget::close-button, QDockWidget::float-button {{ border: none; background: transparent; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{
    color: {faint}; background: transparent; padding: 3px 6px; margin-left: 6px;
    border: none; border-bottom: 2px solid transparent;
}}
QTabBar::tab:hover {{ color: {text}; border-bottom-color: {line}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::close-button {{ image: url("{close}"); }}
QTabBar::close-button:hover {{ background: {line}; border-radius: 3px; }}
QListWidget#Questions::item:disabled {{ color: {faint}; }}
QListWidget#Questions::item:selected {{ background: {chosen}; color: {text}; }}
"""
# Fusion outlines a tick box in a shade darker than the window, which in the dark is lost.
_DARK_STYLE = """
QCheckBox::indicator, QGroupBox::indicator, QAbstractItemView::indicator {{
    width: 12px; height: 12px; border: 1px solid {faint}; border-radius: 2px; background: {base};
}}
QCheckBox::indicator:checked, QGroupBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {accent}; image: url("{tick}");
}}
QCheckBox::indicator:focus {{ border-color: white; }}
QCheckBox::indicator:disabled, QGroupBox::indicator:disabled,
QAbstractItemView::indicator:disabled {{ border-color: {disabled}; background: {button}; }}
"""
THEMES = {
    "As the system": Qt.ColorScheme.Unknown,
    "Light": Qt.ColorScheme.Light,
    "Dark": Qt.ColorScheme.Dark,
}
_SAVED = "window/theme"
_BEGAN_DARK = "began dark"  # for desktops that tell only by their palette


def chosen_theme() -> str:
    saved = str(QSettings().value(_SAVED))
    return saved if saved in THEMES else next(iter(THEMES))


def choose_theme(name: str) -> None:
    if name != chosen_theme():
        QSettings().setValue(_SAVED, name)
        QApplication.styleHints().setColorScheme(THEMES[name])  # for the title bar
        _restyle()


def follow_theme(application: QApplication) -> None:
    application.setProperty(_BEGAN_DARK, application.palette().window().color().lightness() < 128)
    hints = application.styleHints()
    hints.setColorScheme(THEMES[chosen_theme()])
    hints.colorSchemeChanged.connect(lambda: _restyle())
    _restyle()


def _restyle() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    schemes = THEMES[chosen_theme()], application.styleHints().colorScheme()
    known = [scheme for scheme in schemes if scheme != Qt.ColorScheme.Unknown]
    dark = known[0] == Qt.ColorScheme.Dark if known else bool(application.property(_BEGAN_DARK))
    apply_look(application, dark=dark)


def apply_look(application: QApplication, *, dark: bool) -> None:
    theme = _DARK if dark else _LIGHT
    application.setPalette(_palette(theme))
    files = {name: (resources.FOLDER / f"{name}.svg").as_posix() for name in ("close", "undock")}
    style = _STYLE.format(**theme._asdict(), **files)
    if dark:
        style += _DARK_STYLE.format(**theme._asdict(), tick=icons.tick_file().fileName())
    application.setStyleSheet(style)


def _palette(theme: _Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.button), QColor(theme.window)), QPalette.ColorRole
    texts = role.Text, role.WindowText, role.ButtonText
    for colour, roles in (
        (theme.base, [role.Base, role.ToolTipBase]),
        (theme.window, [role.AlternateBase]),
        (theme.text, [*texts, role.ToolTipText]),
        ("#9aa1ab" if theme is _DARK else "#7b838e", [role.PlaceholderText]),
        (theme.accent, [role.Highlight, role.Accent]),
        ("#ffffff", [role.HighlightedText]),
        ("#7db4f5" if theme is _DARK else theme.accent, [role.Link, role.LinkVisited]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.disabled))
    return palette
