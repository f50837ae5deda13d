name: Release

on:
  push:
    tags: ["v[0-9]*"]
  # Started by hand, it builds and tests every file, and publishes nothing.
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
        system: [ubuntu-24.04, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag names the crate's version
        if: github.event_name == 'push'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: ./.github/actions/toolchains
      - run: .ci/run release-native
      - uses: actions/upload-artifact@v7
        with:
          name: release-${{ matrix.system }}
          path: target/dist/wrlconv-*
          if-no-files-found: error

  web:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: .ci/run web
      - uses: actions/upload-artifact@v7
        with:
          name: release-web
          path: |
            target/web/wrlconv-*.html
            target/web/wrlconv-*.tgz
          if-no-files-found: error
      - name: Make the page the front of a site
        run: |
          mkdir target/site
          cp target/web/wrlconv-*.html target/site/index.html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/site

  publish:
    if: github.event_name == 'push'
    needs: [test, build, web]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: release-*
          merge-multiple: true
      - name: Attach the files and their checksums to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        # Given the files, `create` publishes only once all are there. An immutable release takes none afterwards.
        run: |
          sha256sum wrlconv-* > SHA256SUMS
          if gh release view "$GITHUB_REF_NAME"; then
            gh release upload "$GITHUB_REF_NAME" wrlconv-* SHA256SUMS --clobber
          else
            gh release create "$GITHUB_REF_NAME" wrlconv-* SHA256SUMS --verify-tag --generate-notes
          fi

  pages:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
