"""Pretrained networks: their files, and running them on one thread."""
