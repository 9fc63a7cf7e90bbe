"""From files to documents and tables, before any tokenising."""
