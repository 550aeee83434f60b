"""One search from start to finish, on any workers, and perhaps kept in a folder."""
