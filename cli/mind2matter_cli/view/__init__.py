"""The view route at the command line: its training and its evaluation."""
