"""What the server does, whichever transport asked: the pure match joined to the store, a clock and entropy."""
