"""The item table, word roles and importing."""
