#!/usr/bin/env bash
# Runs kprov-lint for annotations, the job summary and the counts, and ends with its exit code.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# Prints the commit that the change is measured from. By default a checkout holds one commit only.
merge_base() {
  local base=$BASE_COMMIT head depth=()
  # A new branch comes after a commit of zeros.
  [[ $base =~ [1-9a-f] ]] && head=$(git rev-parse HEAD) || return 1
  if ! git merge-base "$base" HEAD &>/dev/null; then
    if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
      depth=(--depth=200)
    fi
    GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --no-recurse-submodules ${depth[@]+"${depth[@]}"} origin "$base" "$head" || return 1
  fi
  # GitHub merges a pull request into the base branch as it is now, which may be past the event's base.
  if [[ $GITHUB_EVENT_NAME == pull_request && $head == "$GITHUB_SHA" ]]; then
    base=HEAD^1
  fi
  git merge-base "$base" HEAD
}

report="$scratch/report.json" summary="$scratch/summary.md"
rm -f "$report" "$summary"
args=(lint --format github --output "json=$report" --output "markdown=$summary")
[[ -z $INPUT_FAIL_ON ]] || args+=(--fail-on "$INPUT_FAIL_ON")
[[ -z $INPUT_CONFIG ]] || args+=(--config "$INPUT_CONFIG")
[[ -z $INPUT_BASELINE ]] || args+=(--baseline "$INPUT_BASELINE")
if [[ -n $INPUT_SARIF_FILE ]]; then
  mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
  args+=(--output "sarif=$INPUT_SARIF_FILE")
fi

case $INPUT_CHANGED_ONLY in
  true)
    if since=$(merge_base); then
      args+=(--changed-since "$since")
    else
      echo "::notice title=kprov-lint::Everything is linted, since there is no earlier commit to compare with. On a private repository, keep the checkout's credentials or give it fetch-depth: 0."
    fi
    ;;
  false | "") ;;
  *) fail "The input changed-only must be true or false." ;;
esac

args+=(--)
while read -r line; do
  line=${line%$'\r'}
  if [[ -e $line ]]; then
    args+=("$line")
  elif [[ -n $line ]]; then
    read -ra names <<<"$line"
    args+=("${names[@]}")
  fi
done <<<"$INPUT_PATHS"

status=0
"$binary" "${args[@]}" || status=$?
if [[ $status -gt 1 ]]; then
  fail "kprov-lint could not finish; the step's log says why."
fi

cat "$summary" >>"$GITHUB_STEP_SUMMARY"
# Not every runner has jq. A quote inside a JSON string is escaped, so only a key can match.
for count in errors warnings notes; do
  set_output "$count" "$(grep -o "\"$count\": *[0-9]*" "$report" | tr -dc 0-9)"
done
exit "$status"
