version: "2"

run:
  build-tags: [failpoints, harness, netgo, osusergo]

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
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
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${config-path}/scripts/lint/rules.go
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run downwards: each layer may import itself and the layers that it lists. docs/architecture.md draws them.
    depguard:
      rules:
        platform:
          files: ["**/internal/platform/**"]
          list-mode: lax
          deny: &internal [{pkg: github.com/belay-dev/belay/internal/, desc: it is not below this layer}]
          allow:
            - github.com/belay-dev/belay/internal/platform
        ledger:
          files: ["**/internal/ledger/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        harness:
          files: ["**/internal/harness/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/platform
        action:
          files: ["**/internal/action/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        core:
          files: ["**/internal/core/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/core
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        session:
          files: ["**/internal/session/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/session
            - github.com/belay-dev/belay/internal/core
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        orchestrate:
          files: ["**/internal/orchestrate/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/orchestrate
            - github.com/belay-dev/belay/internal/session
            - github.com/belay-dev/belay/internal/core
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        manage:
          files: ["**/internal/manage/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/manage
            - github.com/belay-dev/belay/internal/orchestrate
            - github.com/belay-dev/belay/internal/session
            - github.com/belay-dev/belay/internal/core
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        app:
          files: ["**/internal/app/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/app
            - github.com/belay-dev/belay/internal/manage
            - github.com/belay-dev/belay/internal/orchestrate
            - github.com/belay-dev/belay/internal/session
            - github.com/belay-dev/belay/internal/core
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/ledger
            - github.com/belay-dev/belay/internal/platform
        surface:
          files: ["**/internal/surface/**"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/belay-dev/belay/internal/surface
            - github.com/belay-dev/belay/internal/app
            - github.com/belay-dev/belay/internal/action
            - github.com/belay-dev/belay/internal/harness
            - github.com/belay-dev/belay/internal/ledger/record
            - github.com/belay-dev/belay/internal/platform
        pure:
          files: ["**/internal/ledger/oplog/**", "**/internal/ledger/record/**"]
          deny:
            - {pkg: os, desc: state is a pure function of the ops}
            - {pkg: net, desc: state is a pure function of the ops}
            - {pkg: database, desc: state is a pure function of the ops}
