"""Runs a recipe over files, for `filter_files`, `score_files` and the command.

`files` is the entry point. `search` finds the inputs in some `storage`. A file task (`tasks`) reads
one input in chunks (`formats`), has the `job` apply its `recipe` to each, and hands the results to
the `ledger`, which writes them. The tasks run on `threads` or on a Ray `cluster`, and steps that
hold the GIL run in worker `processes`. `resume` works out what is left to do, from the `state` that
an earlier run stored. `run` puts these together.
"""
