import shiboken6
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLineEdit, QSpacerItem, QWidget, QWidgetItem

from syntrace.gui.tab_order import order_tabs


def layout_wrappers():
    kinds = (QWidgetItem, QSpacerItem)
    return {id(each) for each in shiboken6.getAllValidWrappers() if isinstance(each, kinds)}


def next_stop(widget):
    following = widget.nextInFocusChain()
    return following if isinstance(following, QLineEdit) else next_stop(following)


def test_tabs_follow_the_layout_and_leave_no_wrapper_to_dangle(qtbot):
    qtbot.addWidget(page := QWidget())
    last, third, second, first = (QLineEdit(page) for _ in range(4))
    form, line = QFormLayout(page), QHBoxLayout()
    line.addWidget(second)
    line.addStretch()
    line.addWidget(third)
    for part in (first, line, last):
        form.addRow("Name", part)
    before = layout_wrappers()
    order_tabs(page)
    assert [next_stop(each) for each in (first, second, third)] == [second, third, last]
    assert layout_wrappers() <= before
