"""The RPCs, each written once and served over gRPC and REST."""
