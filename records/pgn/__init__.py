"""PGN and its relatives, such as PDN: tags, numbered moves, comments and variations."""
