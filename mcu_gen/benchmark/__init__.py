"""Measures what a build costs: instructions, time, RAM and flash."""
