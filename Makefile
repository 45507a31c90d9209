VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 10m

# Where `make install` puts the command: PREFIX/bin if PREFIX is given, and else where `go install` would.
BINDIR ?= $(if $(PREFIX),$(PREFIX)/bin,$(or $(shell go env GOBIN),$(shell go env GOPATH)/bin))

.PHONY: build test lint install dist soak fuzz bench bench-code clean

build:
	$(BUILD) -o tilecfg ./cmd/tilecfg

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run

install:
	$(BUILD) -o "$(DESTDIR)$(BINDIR)/" ./cmd/tilecfg

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/tilecfg-$$os-$$arch$$(GOOS=$$os go env GOEXE) ./cmd/tilecfg || exit 1; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) tilecfg-* > SHA256SUMS

soak:
	TILECFG_REQUIRE_LLVM=1 go test ./internal/testing/endtoend -count 1 -timeout 0 -run 'Soak|Mutant|Compiled' -every-way -checked 100000 -emulated 2000 -mutated 1000

fuzz:
	go test ./mir -run '^$$' -fuzz FuzzRead -fuzztime $(FUZZTIME)
	go test . -run '^$$' -fuzz FuzzRun -fuzztime $(FUZZTIME)
	go test ./amxtype -run '^$$' -fuzz FuzzLower -fuzztime $(FUZZTIME)

bench: build
	go run ./internal/testing/bench $(BENCHFLAGS)
	go test . ./mir ./amxtype -run '^$$' -bench . -benchmem

bench-code: build
	go run ./internal/testing/benchcode
	go run ./internal/testing/benchcode -random 500 -worst 0

clean:
	rm -rf tilecfg dist
