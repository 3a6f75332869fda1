"""Files to tables and back."""

lazy from shiftpoint.io.options import ReadOptions
lazy from shiftpoint.io.reading import Table, read, read_table

__all__ = ["ReadOptions", "Table", "read", "read_table"]
