"""Reading what a plot or a table shows."""


def heights(shown, name, axes=0):
    """Those that a plot, or a chart of one, draws under that name."""
    marks = getattr(shown, "plot", shown).all_axes[axes].marks
    return [y for series in marks if series.name == name for y in series.y]


def cells_of(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, at).data() for at in columns] for row in range(model.rowCount())]
