"""Hub 2, the protocol of draughts engines."""
