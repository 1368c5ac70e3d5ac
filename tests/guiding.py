"""Going through the guided import of recordings, by clicks."""

from syntrace.gui.panels.recordings.guide import Guide


def import_items(hands, choose, path):
    choose(path)
    hands.click(hands.root.stimuli.import_button)
    hands.accept(hands.dialog())


def open_guide(hands, choose, folder, items=None):
    if items:
        import_items(hands, choose, items)
    hands.tool("Recordings")
    choose(folder)
    hands.click(hands.root.recordings.add_folder)
    return hands.dialog(Guide)


def step(hands, guide, count=1):
    for _ in range(count):
        hands.settle()
        assert not guide.notice.text()
        hands.accept(guide)
    hands.settle()
