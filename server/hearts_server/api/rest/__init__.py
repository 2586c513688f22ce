"""The same RPCs over HTTP, in proto3 JSON, and the pages beside them."""
