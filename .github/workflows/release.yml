name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  wheel:
    strategy:
      matrix:
        include:
          - {os: ubuntu-latest, target: x86_64-unknown-linux-gnu, options: --zig --compatibility manylinux2014}
          - {os: ubuntu-latest, target: aarch64-unknown-linux-gnu, options: --zig --compatibility manylinux2014}
          - {os: macos-latest, target: x86_64-apple-darwin}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup update stable
      - run: rustup target add ${{ matrix.target }}
      - run: pip install "maturin[zig]"
      - run: maturin build --target ${{ matrix.target }} ${{ matrix.options }} --out packages
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: packages

  publish:
    needs: [test, wheel]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v7
        with:
          path: wheels
          merge-multiple: true
      - name: Assemble and try the packages
        run: |
          cp -r wheels packages
          python3 packaging/assemble.py packages
          test -f "packages/skillstats-${GITHUB_REF_NAME#v}.tgz"
          packaging/try-packages packages
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md packages/*
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
      - name: Publish to npm, the launcher last
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for package in ./packages/skillstats-[a-z]*.tgz ./packages/skillstats-[0-9]*.tgz; do
            npm publish --access public "$package"
          done
