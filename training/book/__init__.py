"""Makes opening books: from records, or by growing one with our own search.

`make` is the entry. search/book.py has the file, and plays from it.
"""
