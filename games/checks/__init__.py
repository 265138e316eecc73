"""What random games and counts show of a game's rules."""
