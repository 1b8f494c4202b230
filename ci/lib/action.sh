# Plays GitHub's part for action.yml: runs its `run` steps, and passes over those that use an action.
# shellcheck shell=bash

# action_script INPUTS [STEP]...: prints a script that runs those steps of ci/action, or all of them.
# INPUTS is a JSON object, as a job's `with`. The script takes GITHUB_ACTION_PATH and RUNNER_TEMP.
action_script() {
  local inputs=$1
  shift
  # shellcheck disable=SC2016 # jq's variables, and the script's
  yq . "$(dirname "${BASH_SOURCE[0]}")/../../action.yml" |
    jq --raw-output --argjson given "$inputs" --args '
      (.inputs | map_values(.default // "")) as $defaults
      | if $given | keys - ($defaults | keys) != [] then error("action.yml lacks an input") else . end
      | ($defaults + $given) as $inputs
      | "set -e",
        "export GITHUB_OUTPUT=$RUNNER_TEMP/output GITHUB_STEP_SUMMARY=$RUNNER_TEMP/summary.md",
        ": >\"$GITHUB_OUTPUT\" >\"$GITHUB_STEP_SUMMARY\"",
        (.runs.steps[] | select(.run)
         | select($ARGS.positional == [] or (.run | split(" ")[-1] | IN($ARGS.positional[])))
         | (.env // {} | to_entries | map(.key + "=" + $inputs[.value | capture("inputs\\.(?<name>\\S+)").name])) as $env
         | ["env"] + $env + ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", .run] | @sh)' "$@"
}
