"""The stored study: SQLite, people, and handing out pairs."""
