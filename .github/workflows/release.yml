# Builds the archives and wheels. For a tag it also makes a draft release, which a maintainer publishes.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        system: [linux, windows]
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - name: Build
        run: PATH="$(dirname "$MAMBA_EXE"):$PATH" ./dev package ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: build/dist/*

  try:
    needs: package
    strategy:
      matrix:
        include:
          - {system: linux, runner: ubuntu-latest}
          - {system: windows, runner: windows-latest}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: ${{ matrix.system }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --no-index --find-links . gpubuild
      - run: gpubuild detect

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
