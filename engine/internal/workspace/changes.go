package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Changes are the root-relative files in which the work tree differs from a commit.
type Changes struct {
	Files []string
	// Deleted means that some file is gone, and with it the knowledge of which units read it.
	Deleted bool
}

// ChangedSince compares the work tree with the commit at which it left ref. A shallow clone may
// share no history with ref; then it is compared with ref itself, which can only select more.
func (w *Workspace) ChangedSince(ctx context.Context, ref string) (Changes, error) {
	if w.Checkout.Top == "" {
		return Changes{}, errors.New("--changed-since needs a Git repository")
	}
	base, err := w.git(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return Changes{}, fmt.Errorf("--changed-since: %s is not a commit here; in a shallow clone, fetch it first (%w)", ref, err)
	}
	if fork, err := w.git(ctx, "merge-base", strings.TrimSpace(base), "HEAD"); err == nil {
		base = fork
	}
	differences, err := w.git(ctx, "diff", "--name-status", "--no-renames", "--no-ext-diff", "--relative", "-z", strings.TrimSpace(base), "--")
	if err != nil {
		return Changes{}, err
	}
	untracked, err := w.git(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return Changes{}, err
	}
	isSeparator := func(r rune) bool { return r == 0 }
	changes := Changes{Files: strings.FieldsFunc(untracked, isSeparator)}
	for fields := strings.FieldsFunc(differences, isSeparator); len(fields) >= 2; fields = fields[2:] {
		changes.Files = append(changes.Files, fields[1])
		changes.Deleted = changes.Deleted || fields[0] == "D"
	}
	return changes, nil
}

func (w *Workspace) git(ctx context.Context, args ...string) (string, error) {
	// Neither a file system monitor nor a partial clone's fetch may start on our behalf.
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	command.Dir, command.Env = w.Root, append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return string(output), nil
}
