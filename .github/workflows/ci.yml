name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    permissions:
      contents: write
    strategy:
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path . --root dist
      - name: Package and upload
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          dist/bin/skillstats man dist/man
          cp LICENSE README.md dist
          archive="skillstats-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
          tar -czf "$archive" -C dist bin man LICENSE README.md
          gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md || gh release view "$GITHUB_REF_NAME"
          gh release upload "$GITHUB_REF_NAME" "$archive"
