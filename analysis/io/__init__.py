"""Text, tables and workbooks as people save them, and files that are written whole."""
