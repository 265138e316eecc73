"""Opening books: `store` has the file and plays from it, and `from_records` fills one."""
