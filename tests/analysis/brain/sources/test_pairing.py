from syntrace.analysis.brain.sources.pairing import plain_id_column
from syntrace.analysis.tables import Table


def test_the_id_column_is_suggested_only_where_nothing_else_could_be():
    def suggested(**columns):
        table = Table("log", list(columns), list(zip(*columns.values(), strict=True)))
        return plain_id_column(table, set("1234"))

    assert suggested(kind="aabb", item="3142") == "item"
    assert suggested(trial="1234", item="3142") == ""
    assert suggested(trial="1234", sound="cadb") == ""
    assert suggested(trial="1234", ID="3142") == "ID"
