"""Runs the emitted C on the host."""
