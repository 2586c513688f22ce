"""Between the server's own values and the protobuf messages of the contract."""
