// Package engine is kprov-lint's pipeline:
//
//	files -> discover -> render -> expand deployers -> rules -> blame -> filter -> report
//
// It serves cmd/kprov-lint, and is not an API for other programs.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"runtime"
	"sync"

	"github.com/kprov-lint/kprov-lint/engine/internal/config"
	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/deploy/argocd"
	"github.com/kprov-lint/kprov-lint/engine/internal/deploy/cartographer"
	"github.com/kprov-lint/kprov-lint/engine/internal/deploy/carvel"
	"github.com/kprov-lint/kprov-lint/engine/internal/deploy/flux"
	"github.com/kprov-lint/kprov-lint/engine/internal/discover"
	"github.com/kprov-lint/kprov-lint/engine/internal/expand"
	"github.com/kprov-lint/kprov-lint/engine/internal/heap"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/kustomize"
	"github.com/kprov-lint/kprov-lint/engine/internal/secret"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
	"github.com/kprov-lint/kprov-lint/engine/internal/worker"
	"github.com/kprov-lint/kprov-lint/engine/internal/workspace"
)

// relaxedHeap is how far the heap grows before the collector runs as often as usual.
const relaxedHeap = 320 << 20

// Prepare must be the first call of main. In a process that the engine started to render for it,
// it does that and never returns.
func Prepare() {
	worker.ServeIfAsked()
	heap.Relax(relaxedHeap, nil)
}

// Options say what a run looks at. Paths in them are relative to the working directory.
type Options struct {
	// WorkingDir is the process's own if it is "".
	WorkingDir string
	// Paths narrow the run; "-" is standard input.
	Paths []string
	Stdin io.Reader
	// Config names a config file other than the root's.
	Config string
	// ChangedSince narrows the run to the files that differ from a Git ref.
	ChangedSince string
	// Baseline names a file of accepted findings.
	Baseline string
	// Progress, if set, is a terminal on which a slow run shows that it is alive.
	Progress io.Writer

	// workers is how many render at once; 0 is one for each core.
	workers int
}

// run is one reading of a repository.
type run struct {
	*workspace.Workspace
	options    Options
	config     *config.Config
	configFile string
	repo       *source.Repo
	stdin      *source.File
	pool       *worker.Pool
	secrets    *secret.Scrubber
	// rules waits for the policies, which compile while the first units render.
	rules func() (*ruleSet, error)

	survey   *discover.Survey
	scanned  bool
	expander *expand.Expander
}

// start finds the root and reads the config. The caller must close the run.
func start(options Options) (*run, error) {
	found, err := workspace.Find(options.WorkingDir, options.Paths)
	if err != nil {
		return nil, err
	}
	r := &run{Workspace: found, options: options, secrets: &secret.Scrubber{}}
	if r.config, r.configFile, err = found.Config(options.Config); err != nil {
		return nil, err
	}
	if found.Stdin {
		if r.stdin, err = readStdin(options.Stdin, r.config.Limits); err != nil {
			return nil, err
		}
	}
	r.pool = worker.NewPool(cmp.Or(options.workers, runtime.GOMAXPROCS(0)), r.config.Limits.Memory)
	r.readFiles(nil)
	r.rules = sync.OnceValues(r.compileRules)
	return r, nil
}

func (r *run) close() { r.pool.Close() }

// withEdits returns a run of the same repository as if the root-relative files had that content.
// It shares this run's workers, finished renders and rules, and needs no closing.
func (r *run) withEdits(files map[string][]byte) *run {
	edited := *r
	edited.readFiles(files)
	return &edited
}

func (r *run) readFiles(overrides map[string][]byte) {
	limits := r.config.Limits
	r.repo = source.NewRepo(r.Root, source.RepoOptions{Limits: limits, Admit: r.Paths, Overrides: overrides})
	planner := kustomize.NewPlanner(limits)
	survey := discover.NewSurvey(r.repo, r.config, planner)
	declaring := sync.OnceValue(func() []*source.File { return expand.Declaring(survey.Files()) })
	r.survey, r.scanned = survey, false
	r.expander = &expand.Expander{
		Env:       &render.Env{Pool: r.pool, Limits: limits},
		Planners:  planners(),
		Sources:   deploy.NewSources(r.repo, r.config.Sources, r.Checkout.Remotes, r.FromGitTop("."), declaring),
		Kustomize: planner,
		Versions:  r.config.Versions,
		Secrets:   r.secrets,
	}
}

// planners lists the deployers that a run follows.
func planners() map[model.GroupKind]deploy.Planner {
	all := flux.Planners()
	maps.Copy(all, argocd.Planners())
	maps.Copy(all, carvel.Planners())
	return all
}

func readStdin(stdin io.Reader, limits model.Limits) (*source.File, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, limits.FileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading standard input: %w", err)
	}
	if int64(len(data)) > limits.FileSize {
		return nil, fmt.Errorf("standard input is larger than the file-size limit of %d bytes; raise limits.file-size in the config", limits.FileSize)
	}
	return source.NewFile(model.Stdin, data, limits), nil
}

// expand discovers the units and follows their deployers.
func (r *run) expand(ctx context.Context) *expand.Graph {
	var fixed []discover.Seed
	if r.stdin != nil {
		fixed = append(fixed, discover.Seed{Name: model.Stdin, Recipe: render.Plain{r.stdin}, Fixed: true})
	}
	if r.scan(); len(r.Paths) > 0 {
		fixed = append(fixed, r.survey.Configured()...)
	}
	return r.expander.Expand(ctx, fixed, r.survey.Seeds)
}

// scan surveys the repository, unless that has been done or only standard input is asked about.
func (r *run) scan() {
	if !r.scanned && len(r.Paths) > 0 {
		r.pool.Warm()
		r.survey.Scan()
	}
	r.scanned = true
}

// resolve renders the clusters in full, and stamps their Cartographer owners.
func (r *run) resolve(ctx context.Context, clusters []*expand.Cluster) ([]*model.Cluster, error) {
	resolved := parallel.Map(clusters, func(cluster *expand.Cluster) *model.Cluster { return cluster.Resolve(ctx) })
	var stamping []*model.Cluster
	for i, cluster := range clusters {
		if cluster.UsesCartographer() {
			stamping = append(stamping, resolved[i])
		}
	}
	cartographer.Stamp(ctx, r.expander.Env, stamping)
	return resolved, ctx.Err()
}

// text returns a root-relative file's text, or "" if it cannot be read or is a chart's archive.
func (r *run) text(name string) string {
	if name == model.Stdin && r.stdin != nil {
		return r.stdin.Text()
	}
	file, err := r.repo.Open(name)
	if err != nil || path.Ext(name) == ".tgz" {
		return ""
	}
	return file.Text()
}
