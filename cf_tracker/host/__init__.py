"""The machine that the code runs on. Imports only the standard library, so it can load first."""
