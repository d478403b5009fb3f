"""The one reader of tables: delimited text, workbooks, ARFF and Parquet, as users save them."""

from avp.tables.formats import TABLE_SUFFIXES, open_table
from avp.tables.table import BLOCK_CELLS, Row, Table, column_key

__all__ = ["BLOCK_CELLS", "TABLE_SUFFIXES", "Row", "Table", "column_key", "open_table"]
