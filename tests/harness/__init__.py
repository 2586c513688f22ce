"""Real processes and small clients for the tests."""
