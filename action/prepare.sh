#!/usr/bin/env bash
# Names the cache entry for a build from source, and says whether Go must be installed first.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# hashFiles() cannot do this: it sees only the workspace.
sources() {
  echo "$VERSION"
  find cmd engine rules go.mod go.sum -type f -print0 | LC_ALL=C sort -z | xargs -0 tail -n +1
}

cd "$GITHUB_ACTION_PATH"
digest=$(sources | sha256)
set_output key "kprov-lint-$RUNNER_OS-$RUNNER_ARCH-$digest"
set_output binary "$binary"
set_output go-mod "$GITHUB_ACTION_PATH/go.mod"

# Any Go that knows GOTOOLCHAIN can fetch the version that go.mod asks for.
if [[ -n $(GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null) ]]; then
  set_output has-go true
else
  set_output has-go false
fi
