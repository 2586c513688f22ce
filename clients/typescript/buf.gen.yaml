# buf.modules.json adds the google/api files that the protos import, from the protobufjs package.
version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: src/generated
    strategy: all
    opt: [target=ts, import_extension=js]
