"""What the GitHub workflows do, and the access that they need for it."""
