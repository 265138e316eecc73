"""Reviews games and positions, for the command line and the browser. `review.py` is the entry."""
