"""Rules that turn written text into spoken words, and their compiler."""
