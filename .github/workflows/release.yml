name: release
on:
  push:
    tags: ["v*"]
  # A run by hand on a branch builds and tests everything, and makes no release.
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  test:
    uses: ./.github/workflows/test.yml
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - name: Require the tag to be the package's version
        if: github.ref_type == 'tag'
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup target add "$TARGET"
      - run: release/build "$TARGET"
      - name: Scan, write and undo
        run: release/main-job target/main-job "$PWD/target/$TARGET/release/tfmend"
      - name: Do the same on Alpine
        if: endsWith(matrix.target, '-musl')
        run: docker run --rm -v "$PWD:/source:ro" alpine:3 /source/release/main-job /tmp/job "/source/target/$TARGET/release/tfmend"
      - name: Leave pip one wheel to choose, the static one
        if: endsWith(matrix.target, '-linux-gnu')
        run: rm dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/tfmend-*
  draft:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: release/checksums
      - run: release/formula "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" > dist/tfmend.rb
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
