"""Gets the firmware of a build running: on an emulator, or flashed to a board."""
