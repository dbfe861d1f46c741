"""The `mind2matter` command."""
