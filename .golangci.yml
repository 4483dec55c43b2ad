version: "2"

run:
  build-tags: [failpoints, harness]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/belay-dev/belay]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocritic
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - usetesting
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: ^(cmd|bench|soak|e2e)/
        linters: [forbidigo]
  settings:
    forbidigo:
      forbid:
        - pattern: ^(os\.Exit|os\.Stdout|fmt\.Print.*)$
          msg: only main exits, and stdout is injected
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run downwards. Each layer is denied all of internal/, and then
    # allowed what lies below it. docs/architecture.md draws the layers.
    depguard:
      rules:
        platform:
          files: ["**/internal/platform/**"]
          list-mode: lax
          deny: &internal [{pkg: github.com/belay-dev/belay/internal/, desc: it is not below this layer}]
          allow:
            - github.com/belay-dev/belay/internal/platform
        ledger-oplog:
          files: ["**/internal/ledger/oplog/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger/oplog
        ledger-record:
          files: ["**/internal/ledger/record/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger/oplog
            - github.com/belay-dev/belay/internal/ledger/record
        ledger-store:
          files: ["**/internal/ledger/store/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
        ledger-replica:
          files: ["**/internal/ledger/replica/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
        action:
          files: ["**/internal/action/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
        work:
          files: ["**/internal/work/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/work
        memory:
          files: ["**/internal/memory/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/memory
        gate:
          files: ["**/internal/gate/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/timeline
            - github.com/belay-dev/belay/internal/gate
        timeline:
          files: ["**/internal/timeline/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/timeline
            - github.com/belay-dev/belay/internal/gate/tree
            - github.com/belay-dev/belay/internal/gate/patch
            - github.com/belay-dev/belay/internal/gate/manifest
        team:
          files: ["**/internal/team/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/team
        records:
          files: ["**/internal/records/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/records
        harness:
          files: ["**/internal/harness/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
        exchange:
          files: ["**/internal/exchange/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/exchange
        lane:
          files: ["**/internal/lane/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/action
        runner:
          files: ["**/internal/runner/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/runner
        demo:
          files: ["**/internal/demo/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/demo
        combining:
          files: ["**/internal/brief/**", "**/internal/watch/**", "**/internal/setup/**", "**/internal/share/**", "**/internal/links/**", "**/internal/intake/**", "**/internal/codemap/**",
                  "**/internal/review/**", "**/internal/worker/**", "**/internal/dispatch/**", "**/internal/oversight/**", "**/internal/inventory/**",
                  "**/internal/crew/**", "**/internal/mission/**", "**/internal/notify/**", "**/internal/access/**", "**/internal/timelinecmd/**"]
          deny:
            - {pkg: github.com/belay-dev/belay/internal/app, desc: it is above this layer}
            - {pkg: github.com/belay-dev/belay/internal/surface, desc: it is above this layer}
        app:
          files: ["**/internal/app/**"]
          deny:
            - {pkg: github.com/belay-dev/belay/internal/surface, desc: it is above this layer}
        surface:
          files: ["**/internal/surface/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/platform
            - github.com/belay-dev/belay/internal/ledger/record
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/app
            - github.com/belay-dev/belay/internal/demo
            - github.com/belay-dev/belay/internal/surface
        pure:
          files: ["**/internal/ledger/oplog/**", "**/internal/ledger/record/**"]
          deny:
            - {pkg: os, desc: state is a pure function of the ops}
            - {pkg: net, desc: state is a pure function of the ops}
            - {pkg: database, desc: state is a pure function of the ops}
