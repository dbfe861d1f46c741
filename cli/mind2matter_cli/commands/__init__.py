"""One module for each command, with `add_arguments(parser)` and `run(args)`.

Heavy imports go inside `run`, so that `--help` answers at once.
"""
