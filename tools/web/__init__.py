"""The browser board: `server.py` serves `page/`, which speaks UGI to `session.py`.

The page holds the games, and the server knows the rules. Reading order in `page/`: `types.d.ts`,
`tree.js`, `game.js`, `controller.js`, `main.js`.
"""
