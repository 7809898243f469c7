name: headerlint
description: Fails when the C++ headers that a wheel or a library installs are newly broken.
branding:
  icon: check-square
  color: blue

inputs:
  target:
    description: Build folders, wheels, archives or prefixes, one path or glob a line. Each is checked alone.
    required: true
  since:
    description: >-
      For a build folder, only what is new since this revision counts. By default, a pull request's
      base. Empty checks everything.
    default: ${{ github.event.pull_request.base.sha }}
  previous:
    description: A tag, a release or a saved report. If given, `diff` compares each target with it.
    default: ""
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
      uses: actions/setup-python@v6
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
      uses: actions/cache/restore@v5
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
        SINCE: ${{ inputs.since }}
        PREVIOUS: ${{ inputs.previous }}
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

        # actions/checkout fetches one commit, and no tag.
        fetch_history() {
          if [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" = true ]; then
            git fetch --quiet --unshallow --tags origin "$(git rev-parse HEAD)" \
              '+refs/heads/*:refs/remotes/origin/*' ||
              echo "::warning::The history could not be fetched. Check out with fetch-depth: 0."
          fi
        }

        # Split at line ends alone. A glob that matches nothing stays, and is refused by name.
        IFS=$'\n'
        checked=0
        worst=0
        for target in $TARGET; do
          checked=$((checked + 1))
          report="$reports/$checked-$(basename -- "$target")"
          status=0
          command=(check)
          sides=("$target")
          if [ -n "$PREVIOUS" ]; then
            [ -e "$PREVIOUS" ] || fetch_history
            command=(diff)
            sides=("$PREVIOUS" "$target")
          elif [ -n "$SINCE" ] && { [ -f "$target/CMakeCache.txt" ] || [ -d "$target/meson-info" ]; }; then
            fetch_history
            command=(check --since "$SINCE")
          fi
          "$HEADERLINT" "${command[@]}" "${options[@]}" --format text --format github \
            --format "json=$report.json" --format "sarif=$report.sarif" \
            --format "html=$report.html" --format "markdown=$report.md" -- "${sides[@]}" || status=$?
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
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/headerlint-cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
