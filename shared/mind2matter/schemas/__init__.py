"""Every message that crosses a process boundary, defined once for server, client and docs."""
