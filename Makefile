BUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w"
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 10m

# The root module, and the examples that are modules of their own.
MODULES = . $(patsubst %/go.mod,%,$(wildcard examples/*/go.mod))

# Where `make install` puts the command: PREFIX/bin if PREFIX is given, and else where `go install` would.
BINDIR ?= $(if $(PREFIX),$(PREFIX)/bin,$(or $(shell go env GOBIN),$(shell go env GOPATH)/bin))

# Where `make libtilecfg` puts include/ and lib/. Go looks into no directory whose name starts with "_".
LIBROOT ?= _build
DARWIN = $(filter darwin,$(shell go env GOOS))
LIBRARY = libtilecfg.$(if $(DARWIN),dylib,so)
NAME_darwin = -install_name,@rpath/$(LIBRARY)
NAME_other = -soname,$(LIBRARY)

.PHONY: build libtilecfg test lint install install-libtilecfg dist soak hardware fuzz bench bench-code clean

build:
	$(BUILD) -o tilecfg ./cmd/tilecfg

libtilecfg:
	mkdir -p "$(LIBROOT)/include" "$(LIBROOT)/lib/pkgconfig"
	CGO_ENABLED=1 go build -trimpath -buildmode=c-shared -ldflags "-s -w -extldflags -Wl,$(NAME_$(or $(DARWIN),other))" -o "$(LIBROOT)/lib/$(LIBRARY)" ./libtilecfg
	rm -f "$(LIBROOT)/lib/libtilecfg.h"
	cp libtilecfg/tilecfg.h "$(LIBROOT)/include/"
	version=$$(go version -m "$(LIBROOT)/lib/$(LIBRARY)" | awk '$$1 == "mod" && sub(/^v/, "", $$3) { print $$3 }'); \
	sed "s/@VERSION@/$${version:-0.0.0-unknown}/" libtilecfg/tilecfg.pc.in > "$(LIBROOT)/lib/pkgconfig/tilecfg.pc"

test:
	for module in $(MODULES); do go -C $$module test ./... || exit 1; done

lint:
	for module in $(MODULES); do (cd $$module && go vet ./... && golangci-lint run) || exit 1; done

install:
	$(BUILD) -o "$(DESTDIR)$(BINDIR)/" ./cmd/tilecfg

install-libtilecfg:
	$(MAKE) libtilecfg LIBROOT="$(DESTDIR)$(or $(PREFIX),/usr/local)"

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/tilecfg-$$os-$$arch$$(GOOS=$$os go env GOEXE) ./cmd/tilecfg || exit 1; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) tilecfg-* > SHA256SUMS

soak:
	TILECFG_REQUIRE_LLVM=1 go test ./internal/testing/endtoend -count 1 -timeout 0 -soak

hardware: build
	go run ./internal/testing/hardware

# Runs every fuzz target in turn.
fuzz:
	for package in $$(grep -rl --include '*_test.go' '^func Fuzz' . | xargs -n 1 dirname | sort -u); do \
		for target in $$(go test $$package -list '^Fuzz' | grep '^Fuzz'); do \
			go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit 1; \
		done; \
	done

bench: build libtilecfg
	go run ./internal/testing/bench $(BENCHFLAGS)
	go test ./... -run '^$$' -bench . -benchmem

bench-code: build
	go run ./internal/testing/benchcode
	go run ./internal/testing/benchcode -random 500 -worst 0

clean:
	rm -rf tilecfg dist _build
