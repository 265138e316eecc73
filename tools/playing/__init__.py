"""What the terminal and the browser share for a game against a person."""
