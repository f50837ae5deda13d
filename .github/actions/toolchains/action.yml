name: Toolchains
description: Sets up the Rust, Python and Node that .ci/run starts from

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v7
      with:
        python-version: "3.11"
    - uses: actions/setup-node@v7
      with:
        node-version: 22
    - name: Install the oldest Rust that the crate supports
      shell: bash
      run: |
        rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt --no-self-update
        rustup default 1.95.0
    - if: runner.os == 'Linux'
      shell: bash
      run: .ci/run system-for-blender
