"""Checks a build: its files, its C against the float reference, and a board against the host."""
