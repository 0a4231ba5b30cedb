"""Pixel encodings, patch sampling and drawing."""
