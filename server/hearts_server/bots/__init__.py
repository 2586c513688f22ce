"""The built-in bots. Each gets one seat's view and a seed, and nothing else."""
