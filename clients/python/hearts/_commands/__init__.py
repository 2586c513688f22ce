"""The commands that need no server package, and what the others share with them."""
