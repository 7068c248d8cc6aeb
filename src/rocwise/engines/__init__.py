"""The tally, computed inside DuckDB, Polars or Spark.

`input_checks` makes a `Scan` of the rows that count. `partitions` cuts their scores into ranges and
runs the totals through each, `blocks` condenses that, and only a `Summary` comes back. The
arithmetic is written once, with narwhals. Modules that need narwhals are imported late.
"""
