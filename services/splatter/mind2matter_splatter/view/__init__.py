"""The view route: from EEG codes to a reference view, and from that to splats."""
