"""The processes that put load on our server. They are as light as they can be, since they share its machine."""
