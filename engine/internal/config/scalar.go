package config

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

var (
	deployers  = []string{string(model.Kapp), string(model.Flux), string(model.ArgoCD), string(model.Helm), string(model.Kubectl)}
	severities = []string{model.Off.String(), model.Note.String(), model.Warning.String(), model.Error.String()}
)

const versionPattern = `^v?(0|[1-9]\d*)\.(0|[1-9]\d*)(?:\.(0|[1-9]\d*))?(?:[-+][0-9A-Za-z.+-]+)?$`

// text returns a scalar as it is written, so that 0.50 is not 0.5 and off is not false.
func text(f field) (string, error) {
	if f.Value == nil || f.Node.Value == "" {
		return "", f.mustBe("a string that is not empty")
	}
	return f.Node.Value, nil
}

func oneOf(f field, what string, valid []string) (string, error) {
	word, err := text(f)
	if err != nil {
		return "", f.mustBe("one of " + strings.Join(valid, ", "))
	}
	if !slices.Contains(valid, word) {
		return "", fmt.Errorf("%w (valid: %s)", unknown(f.valueAt(), what, word, valid), strings.Join(valid, ", "))
	}
	return word, nil
}

func deployer(f field) (model.Deployer, error) {
	name, err := oneOf(f, "deployer", deployers)
	return model.Deployer(name), err
}

func severity(f field) (parsed model.Severity, err error) {
	name, err := oneOf(f, "severity", severities)
	if err == nil {
		err = parsed.UnmarshalText([]byte(name))
	}
	return parsed, err
}

// version returns X.Y.Z, without a v or a vendor's suffix.
func version(f field) (string, error) {
	parts := regexp.MustCompile(versionPattern).FindStringSubmatch(f.Node.Value)
	if parts == nil {
		return "", f.mustBe("a version such as 1.2.3")
	}
	return parts[1] + "." + parts[2] + "." + cmp.Or(parts[3], "0"), nil
}

func size(f field) (int64, error) {
	bytes, err := humanize.ParseBytes(f.Node.Value)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return 0, f.mustBe("a size such as 512MiB or 4GiB")
	}
	return int64(bytes), nil
}

func duration(f field) (time.Duration, error) {
	parsed, err := time.ParseDuration(f.Node.Value)
	if err != nil || parsed <= 0 {
		return 0, f.mustBe("a duration such as 30s or 5m")
	}
	return parsed, nil
}

func count(f field) (int, error) {
	number, _ := f.Value.(int64)
	if number <= 0 || number > math.MaxInt32 {
		return 0, f.mustBe("a whole number from 1 to 2147483647")
	}
	return int(number), nil
}

func rootPath(f field) (string, error) {
	written, err := text(f)
	if err != nil {
		return "", err
	}
	return insideRoot(f, strings.ReplaceAll(written, `\`, "/"))
}

// pathGlob takes a leading slash as .gitignore does, and leaves backslashes to escape.
func pathGlob(f field) (string, error) {
	written, err := text(f)
	switch {
	case err != nil:
		return "", err
	case strings.HasPrefix(written, "!"):
		return "", f.mustBe("a glob without a leading ! (there is no negation)")
	case !doublestar.ValidatePattern(written):
		return "", f.mustBe("a valid glob")
	}
	return insideRoot(f, strings.TrimPrefix(written, "/"))
}

func insideRoot(f field, written string) (string, error) {
	clean := path.Clean(written)
	if path.IsAbs(clean) || strings.HasPrefix(clean+"/", "../") || strings.Index(clean, ":/") == 1 {
		return "", f.mustBe("a relative path inside the root")
	}
	return clean, nil
}
