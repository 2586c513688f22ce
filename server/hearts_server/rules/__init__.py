"""The rules of one hand of Hearts. Pure: every value is immutable, and a move returns the next state."""
