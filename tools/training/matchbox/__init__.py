"""Trains matchboxes. `learners` play the games, and `opponents` are two ready-made levels."""
