"""Reviews games and positions, for the command line and the browser board."""
