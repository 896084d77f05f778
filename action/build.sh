#!/usr/bin/env bash
# Builds the Action's own source for the runner, whatever Go settings the job has for its own builds.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

cd "$GITHUB_ACTION_PATH"
unset GOOS GOARCH GOFLAGS
GOTOOLCHAIN=auto GOWORK=off go build -buildvcs=false -ldflags "-s -w -X main.version=$VERSION" -o "$binary" ./cmd/kprov-lint
