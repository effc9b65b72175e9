"""A program, run over files: what the command does.

`sources` finds the inputs. A `transfer` reads one in chunks (`formats`), has the `job`
process each, and writes the results in order. `threads` or `cluster` runs the transfers, and the
`ledger` knows which are done. `run` puts these together.
"""
