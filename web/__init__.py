"""The browser board: `server.py` serves `page/`, which speaks UGI to `session.py`."""
