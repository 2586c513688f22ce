# Builds from Debian's packages and the protos alone.
PROTO = ../../proto
JARS = /usr/share/java
LIBRARIES = grpc-api grpc-context grpc-core grpc-netty grpc-protobuf grpc-protobuf-lite grpc-stub protobuf \
  proto-google-common-protos guava perfmark-api error_prone_annotations geronimo-annotation-1.3-spec netty-buffer netty-codec netty-codec-http \
  netty-codec-http2 netty-common netty-handler netty-resolver netty-transport netty-tcnative
CLASSPATH = $(subst $() ,:,$(LIBRARIES:%=$(JARS)/%.jar))
CONTRACT = $(wildcard $(PROTO)/hearts/v1/*.proto)
SERVICES = Match Player Tournament Turn
# The quick compiler alone starts sooner, and javac is done before the other would pay off.
JAVAC = javac -J-XX:TieredStopAtLevel=1 -proc:none

# An argument file for java. Debian's Netty can do gRPC's TLS only through tcnative, and seeks it by another name.
build/arguments: $(wildcard src/*.java) build/stubs.done
	$(JAVAC) -cp build/stubs:$(CLASSPATH) -d build/bot src/*.java
	cp /usr/lib/*/jni/libnetty-tcnative.so build/libnetty_tcnative.so
	echo '"-Djava.library.path=$(CURDIR)/build" -cp "$(CURDIR)/build/bot:$(CURDIR)/build/stubs:$(CLASSPATH)"' >$@

build/stubs.done: $(CONTRACT) Makefile
	rm -rf build && mkdir -p build/imports build/generated
	cd build/imports && jar xf $(JARS)/proto-google-common-protos.jar google/api/annotations.proto google/api/http.proto
	protoc -I $(PROTO) -I build/imports --java_out=build/generated --grpc_out=build/generated \
	  --plugin=protoc-gen-grpc="$$(command -v grpc_java_plugin)" $(CONTRACT)
	$(JAVAC) -nowarn -cp $(CLASSPATH) -sourcepath build/generated -d build/stubs \
	  $(SERVICES:%=build/generated/hearts/v1/%ServiceGrpc.java)
	touch $@

.PHONY: lint
lint: build/stubs.done
	clang-format --dry-run --Werror src/*
	$(JAVAC) -Xlint:all,-path -Werror -cp build/stubs:$(CLASSPATH) -d build/lint src/*.java
