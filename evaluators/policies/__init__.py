"""Players that pick a move themselves, with no score and no search."""
