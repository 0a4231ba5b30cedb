"""Feature maps of image patches."""
