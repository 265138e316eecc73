"""Weighted squares, from a game's own tables or a user's file."""
