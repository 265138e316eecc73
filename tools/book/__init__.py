"""`anyply book`. `make` is the entry, and `search/book` has the book itself."""
