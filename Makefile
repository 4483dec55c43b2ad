LINT_VERSION := v2.12.2
LINTER ?= bin/golangci-lint-$(LINT_VERSION)
HARNESSES ?= $(CURDIR)/bin/.harnesses
RUN ?= ^TestHarness
SEED ?= 1
ROUNDS ?= 10
export TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# tree-sitter needs cgo. On Linux, a static binary spares each start the loading of the C library.
, := ,
STATIC := $(if $(filter linux1,$(shell go env GOOS)$(shell go env CGO_ENABLED)),-tags netgo$(,)osusergo -ldflags '-extldflags -static')

.PHONY: build install test test-slow test-harness test-postgres test-system test-release race swarm soak lint bench eval generate dashboard lint-dashboard cross dist

build:
	go build $(STATIC) -o bin/ ./cmd/belay

install:
	go install $(STATIC) ./cmd/belay

# The workflows that repeat themselves many times over, with kills, races or random input, or that run many workers.
SLOW := OverManySeeds|LeaksNothing|LeaveNoProcess|ChangeKilledAt|NoLineIsLost|ReplicasConverge|NothingLeavesReview
SLOW := $(SLOW)|ApplyThenRollback|Linearizable|TestMergeTable|RealReports|APlanIsDispatched|TheCapHolds|AfterAReroute
SLOW := $(SLOW)|TheQueueSendsBack|AHeldTask|ResumesTheQueue|ShareOneQueue|ARedCommitInAGreenBatchDoesNotLand
SLOW := $(SLOW)|AHookThatGivesUp|TestScripts/^(mission|crew|land|dispatch-(limits|layouts|reset|wait)|morning.*|worktree-ready)$$

# Many tests wait on a process or a clock, so more run at once than there are cores.
test:
	go test -parallel 4 -skip '$(SLOW)' ./...

test-slow:
	go test -parallel 4 -run '$(SLOW)' ./e2e

# The workflows again, with their stores on PostgreSQL. It leaves out the slow ones that are about git and workers rather
# than the store; make soak runs those.
ABOUT_GIT := OverManySeeds|NoLineIsLost|ApplyThenRollback|TestMergeTable|APlanIsDispatched|TheQueueSendsBack|AHeldTask
ABOUT_GIT := $(ABOUT_GIT)|ARedCommitInAGreenBatchDoesNotLand|CapturedEventsAre|RepliesStayWithin|EightAgentsCommit
ABOUT_GIT := $(ABOUT_GIT)|TestScripts/^(land|dispatch-(limits|layouts|reset|wait)|morning-.*|worktree-ready|install)$$
test-postgres:
	BELAY_TEST_POSTGRES=1 go test -short -parallel 3 -skip '$(ABOUT_GIT)' ./e2e

# The real bubblewrap, Podman, QEMU, Chromium and Gitea. .ci/run lists their packages.
test-system:
	BELAY_TEST_SYSTEM=1 go test ./e2e -run '^TestSystem'

# What make dist builds, and go install of the last commit, run the demo.
test-release: dist
	BELAY_TEST_RELEASE=1 go test -count=1 ./e2e -run '^TestRelease'

# The real harnesses, against a scripted model. They need Linux, Node.js 20 and npm.
test-harness: $(HARNESSES)/installed
	BELAY_HARNESSES=$(HARNESSES) go test -tags harness,netgo,osusergo -count=1 -exec $(CURDIR)/e2e/harnesses/isolate ./e2e -run '$(RUN)'

$(HARNESSES)/installed: e2e/harnesses/package.json
bin/.peers/installed: bench/peers/package.json
$(HARNESSES)/installed bin/.peers/installed:
	mkdir -p $(@D)
	cp $< $(@D)
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund
	touch $@

# The workflow tests build the binary with the race detector too. They are those in which it runs several things at once.
race:
	go test -race -short ./internal/...
	go test -race -short ./e2e -run 'MCP|Dispatch|Worker|Reroute|Mission|Waiting|Serve|Scripts/(dispatch|guards|mail|change)$$'

# 32 agents under faults, and then without Belay's locks, which the checker must notice. It needs Linux and PostgreSQL.
swarm: build
	go build $(STATIC) -tags failpoints,netgo,osusergo -o bin/belay-failpoints ./cmd/belay
	go run ./soak -seed $(SEED) -rounds $(ROUNDS)
	go run ./soak -seed $(SEED) -rounds 1 -unlocked

# The swarm, a kill at each step of 200 files, 10,000 calls to one server, and more seeds of the simulations.
soak: swarm
	BELAY_SOAK=1 go test ./e2e -run 'KilledAtEveryStep|LeaksNothing|Converge|NoLineIsLost'
	BELAY_TEST_POSTGRES=1 go test -short ./e2e -run '$(ABOUT_GIT)'

# golangci-lint includes go vet, and takes the files with tags. A shared cache would give it another checkout's paths,
# which its exclusions miss.
lint: $(LINTER)
	CGO_ENABLED=0 go vet ./internal/platform/symbols
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint-cache" $(LINTER) run

$(LINTER):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@

# It needs PostgreSQL, Node.js 20 and npm. PARTS names fewer parts.
bench: build bin/.peers/installed
	go build -o bin/ ./bench/empty
	go run ./bench $(PARTS)

# Search beside plain BM25, the secret scan's false alarms, and merges of real conflicts.
eval:
	CI=1 BELAY_EVAL=1 go test -count=1 -v ./e2e ./internal/core/merge -run 'RealReports|FalseAlarms|RealConflicts'

# The reference, the dashboard's types, and the snapshot of the actions' input and replies. It refuses a change that would
# break a caller.
generate:
	BELAY_GENERATE=1 go test -count=1 ./e2e -run 'Reference|NoAction|DashboardsTypes'

# The bundle is committed, so that go install needs no Node.js. These two need Node.js 20 and npm.
dashboard: dashboard/node_modules/.package-lock.json
	cd dashboard && npm run --silent build

# It fails if the committed bundle is not what the source gives.
lint-dashboard: dashboard/node_modules/.package-lock.json
	cd dashboard && npm run --silent check && npm run --silent build ../bin/.dashboard
	diff -rq -x index.html bin/.dashboard internal/surface/web/ui || { echo 'run make dashboard'; exit 1; }

dashboard/node_modules/.package-lock.json: dashboard/package-lock.json
	cd dashboard && npm ci --no-audit --no-fund

# Compiles and links the release's other targets. Nothing is kept, so it saves the time of optimising.
cross:
	for target in $(filter-out $(shell go env GOOS)/$(shell go env GOARCH),$(TARGETS)); do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} \
			go build -gcflags 'all=-N -l -dwarf=false' -ldflags '-s -w' -o /dev/null ./cmd/belay || exit; \
	done

dist:
	scripts/dist
