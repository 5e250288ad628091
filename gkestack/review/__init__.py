"""What a change destroys, restarts and costs."""
