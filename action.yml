name: headerlint
description: Fails when the C++ headers that a wheel or a library installs are newly broken.
branding:
  icon: check-square
  color: blue

inputs:
  target:
    description: Wheels, archives or folders, one path or glob a line. Each is checked alone.
    required: true
  config:
    description: Configs, separated by commas. By default, those of the settings file.
    default: ""
  baseline:
    description: The file of known findings. By default, that of the settings file.
    default: ""
  args:
    description: Further options, quoted as in a shell. Nothing in them is expanded.
    default: ""
  cache:
    description: Whether to keep results between runs, so that only changed headers are compiled.
    default: "true"

outputs:
  reports:
    description: A folder with a JSON, a SARIF and an HTML report of each target.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install headerlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # The job's own Python stays on PATH, so ours has to be told where its shared library is.
        libraries="$(dirname "$(dirname "$PYTHON")")/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "libraries=$libraries" >> "$GITHUB_OUTPUT"
        export LD_LIBRARY_PATH=$libraries
        "$PYTHON" -m venv "$RUNNER_TEMP/headerlint-venv"
        programs="$RUNNER_TEMP/headerlint-venv/bin"
        [ -d "$programs" ] || programs="$RUNNER_TEMP/headerlint-venv/Scripts"
        "$programs/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "headerlint=$programs/headerlint" >> "$GITHUB_OUTPUT"

    # A saved cache never changes, so each run saves a new one and starts from the latest.
    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/headerlint-cache
        key: headerlint-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: headerlint-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-

    - id: check
      name: Check the headers
      shell: bash
      env:
        HEADERLINT: ${{ steps.install.outputs.headerlint }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        TARGET: ${{ inputs.target }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        ARGS: ${{ inputs.args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/headerlint-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"

        options=(--cache-dir "$RUNNER_TEMP/headerlint-cache")
        [ -z "$CONFIG" ] || options+=(--config "$CONFIG")
        [ -z "$BASELINE" ] || options+=(--baseline "$BASELINE")
        words=$(printf '%s\n' "$ARGS" | xargs printf '%s\n') || exit 2
        while IFS= read -r word; do
          [ -z "$word" ] || options+=("$word")
        done <<< "$words"

        # Split at line ends alone. A glob that matches nothing stays, and is refused by name.
        IFS=$'\n'
        checked=0
        worst=0
        for target in $TARGET; do
          checked=$((checked + 1))
          report="$reports/$checked-$(basename -- "$target")"
          status=0
          "$HEADERLINT" check "${options[@]}" --format text --format github \
            --format "json=$report.json" --format "sarif=$report.sarif" \
            --format "html=$report.html" --format "markdown=$report.md" -- "$target" || status=$?
          [ ! -f "$report.md" ] || cat "$report.md" >> "$GITHUB_STEP_SUMMARY"
          [ "$status" -le "$worst" ] || worst=$status
        done
        if [ "$checked" = 0 ]; then
          echo "::error::The input 'target' is empty."
          exit 2
        fi
        exit "$worst"

    # Also after a failure: the run that checks the fix should be quick too.
    - if: ${{ !cancelled() && inputs.cache == 'true' && steps.restore.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/headerlint-cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
