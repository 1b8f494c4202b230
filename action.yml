name: xtcbench
description: Verify a context switch on targets that you do not own

# docs/ci.md has examples. The steps are in ci/action.
inputs:
  manifest:
    description: The manifest of your switch. Give this or `watch`.
  watch:
    description: A program with its arguments, in shell syntax, to run under `xtcbench watch` for each target.
  build:
    description: With `watch`, a shell command that builds the program. It has $TARGET, $CC and $CXX.
  targets:
    description: A comma list. By default a manifest's targets, or the host for `watch`.
  options:
    description: More options for xtcbench, in shell syntax.
  artifact:
    description: The name under which the report is kept. Each job of a workflow needs its own.
    default: xtcbench-report

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.plan.outputs.reports }}/report.json

runs:
  using: composite
  steps:
    - id: plan
      name: Read the inputs
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action" plan'
      env:
        XTC_MANIFEST: ${{ inputs.manifest }}
        XTC_WATCH: ${{ inputs.watch }}
        XTC_BUILD: ${{ inputs.build }}
        XTC_TARGETS: ${{ inputs.targets }}
        XTC_OPTIONS: ${{ inputs.options }}

    - id: package
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.package }}
        key: ${{ steps.plan.outputs.package-key }}
    - name: Install xtcbench
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action" install'
    # Saved at once: actions/cache would save nothing for a job that fails.
    - if: ${{ steps.package.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.package }}
        key: ${{ steps.plan.outputs.package-key }}

    - id: tools
      name: Install the targets' compilers and emulators
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action" tools'
    - id: guests
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.guests }}
        key: ${{ steps.tools.outputs.guests-key }}

    - id: check
      name: Check the switch
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action" check'

    - if: ${{ !cancelled() && steps.check.outcome != 'skipped' && steps.guests.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.guests }}
        key: ${{ steps.tools.outputs.guests-key }}
    - if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.plan.outputs.reports }}
