"""Game records and their file formats. Start with `record.py`, then `formats.py`."""
