# Fails a pull request unless Belay's manifests account for each of its changes,
# and it passes the checks of the branch that it is to be merged into.
name: Belay

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      # A merge queue names its pull request only in its branch: gh-readonly-queue/BASE/pr-NUMBER-COMMIT.
      - name: Find the queued pull request
        id: queued
        if: github.event_name == 'merge_group'
        run: |
          entry=${QUEUE_REF##*/pr-}
          echo "ref=refs/pull/${entry%%-*}/head" >> "$GITHUB_OUTPUT"
        env:
          QUEUE_REF: ${{ github.event.merge_group.head_ref }}
      - uses: actions/checkout@v4
        with:
          # The branch itself: in a trial merge, files differ from their manifests.
          ref: ${{ github.event.pull_request.head.sha || steps.queued.outputs.ref }}
          fetch-depth: 0
          path: project
          persist-credentials: false
      # Belay is built from its source. Name a copy that this workflow can read, and pin a commit.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.BELAY_REPOSITORY || 'belay-dev/belay' }}
          ref: ${{ vars.BELAY_REF || 'main' }}
          path: belay
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: belay/go.mod
          cache-dependency-path: belay/go.sum
      - name: Build Belay
        run: make install
        working-directory: belay
      - name: Verify
        run: belay verify --base "$BASE"
        working-directory: project
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
