"""Resolved settings as the Google provider's attributes. Constructs render these, and `adopt` reads them back."""
