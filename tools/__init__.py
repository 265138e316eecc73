"""What stands around the engine: its subcommands, the board, matches, analysis and training."""
