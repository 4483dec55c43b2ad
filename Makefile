LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)
HARNESSES ?= $(CURDIR)/bin/.harnesses
RUN ?= ^TestHarness

# Belay has no C code. Linking the C library would only slow its start.
export CGO_ENABLED := 0

.PHONY: build install test test-harness test-postgres race soak lint bench

build:
	go build -o bin/ ./cmd/belay

install:
	go install ./cmd/belay

test:
	go test ./...

# Every workflow again, with its stores on PostgreSQL.
test-postgres:
	BELAY_TEST_POSTGRES=1 go test -short ./e2e

# The real harnesses, against a scripted model. They need Linux, Node.js 20 and npm.
test-harness: $(HARNESSES)/installed
	BELAY_HARNESSES=$(HARNESSES) go test -tags harness -count=1 -exec $(CURDIR)/e2e/harnesses/isolate ./e2e -run '$(RUN)'

$(HARNESSES)/installed: e2e/harnesses/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund
	touch $@

# The workflow tests build the binary with the race detector too.
race:
	CGO_ENABLED=1 go test -race -short ./...

# A kill at each step of 200 files, 10,000 calls to one server, and more seeds of the sync simulation.
soak:
	BELAY_SOAK=1 go test ./e2e -run 'KilledAtEveryStep|LeaksNothing|Converge'

lint: $(LINT)
	go vet ./...
	go vet -tags failpoints ./...
	$(LINT) run

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@

bench:
	go build -o bin/ ./cmd/belay ./bench/empty
	go run ./bench bin
