"""GTP, the Go Text Protocol, which Othello programs speak too. Start with `server.py`."""
