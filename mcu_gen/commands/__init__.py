"""The function behind each command. `cli/` only parses options and prints."""
