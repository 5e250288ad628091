"""What `gkestack init` writes into a new project."""
