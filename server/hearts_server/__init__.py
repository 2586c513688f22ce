"""The Hearts server. Programs use it through the API and the `hearts` SDK; nothing here is public unless it says so."""
