package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/expand"
	"github.com/kprov-lint/kprov-lint/engine/internal/fix"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
)

// fixCheck finds, by rendering again, which of a run's fixes change only what they are meant to.
type fixCheck struct {
	*run
	// earlier are the edited files that the run has already.
	earlier map[string][]byte
	dropped fix.Refusals

	touched fileSet
	before  renders
}

// renders holds units by their cluster and name.
type renders map[string]*expand.Node

// surprise is a unit that some edits change in a way that was not intended.
type surprise struct {
	node   *expand.Node
	reason error
}

func (c *fixCheck) safeEdits(ctx context.Context, findings []model.Finding) ([]*model.Edit, error) {
	var edits []*model.Edit
	for _, finding := range findings {
		if finding.Fix != nil {
			edits = append(edits, finding.Fix)
		}
	}
	c.touched = fileSet{}
	for name, content := range c.filesWith(edits) {
		if file, err := c.repo.Open(name); err == nil && !slices.Equal(file.Data, content) {
			c.touched[name] = true
		}
	}
	edits = slices.DeleteFunc(c.remaining(edits), func(edit *model.Edit) bool { return !c.touched[edit.At.File] })
	if len(edits) == 0 {
		return nil, nil
	}
	var err error
	if c.before, err = c.render(ctx, nil); err != nil {
		return nil, err
	}
	return c.sift(ctx, nil, edits)
}

func (c *fixCheck) remaining(edits []*model.Edit) []*model.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(edit *model.Edit) bool { return c.dropped[edit] != nil })
}

// filesWith returns the content of every edited file, and drops the edits that cannot be written.
func (c *fixCheck) filesWith(edits []*model.Edit) map[string][]byte {
	byFile := map[string][]*model.Edit{}
	for _, edit := range edits {
		byFile[edit.At.File] = append(byFile[edit.At.File], edit)
	}
	files := maps.Clone(c.earlier)
	for name, edits := range byFile {
		file, err := c.repo.Open(name)
		if err != nil {
			for _, edit := range edits {
				c.dropped[edit] = errors.New("the field is not written in a file of this repository")
			}
			continue
		}
		content, refused := fix.Apply(file, edits, c.config.Limits)
		if maps.Copy(c.dropped, refused); !slices.Equal(content, file.Data) {
			files[name] = content
		}
	}
	return files
}

// sift returns the edits that are known to be safe, and those of the batch that are too. It tries
// the whole batch at once, and narrows down only after a surprise.
func (c *fixCheck) sift(ctx context.Context, safe, batch []*model.Edit) ([]*model.Edit, error) {
	if len(batch) == 0 {
		return safe, nil
	}
	all := slices.Concat(safe, batch)
	surprises, err := c.try(ctx, all)
	if err != nil || len(surprises) == 0 {
		return c.remaining(all), err
	}
	suspected := map[*model.Edit]bool{}
	for _, s := range surprises {
		suspects := s.suspectsAmong(batch)
		for _, edit := range suspects {
			suspected[edit] = true
		}
		if len(suspects) == 1 && c.dropped[suspects[0]] == nil {
			c.dropped[suspects[0]] = s.reason
		}
	}
	if rest := c.remaining(batch); len(rest) < len(batch) {
		return c.sift(ctx, safe, rest)
	}
	first := slices.DeleteFunc(slices.Clone(batch), func(edit *model.Edit) bool { return suspected[edit] })
	second := slices.DeleteFunc(slices.Clone(batch), func(edit *model.Edit) bool { return !suspected[edit] })
	if len(first) == 0 {
		first, second = batch[:len(batch)/2], batch[len(batch)/2:]
	}
	if safe, err = c.sift(ctx, safe, first); err != nil {
		return nil, err
	}
	return c.sift(ctx, safe, second)
}

// suspectsAmong returns the edits to what the unit or a unit above it reads, or else all of them.
func (s surprise) suspectsAmong(edits []*model.Edit) []*model.Edit {
	read := fileSet{}
	for node := s.node; node != nil; node = node.Holder() {
		for _, name := range node.Inputs() {
			read[name] = true
		}
	}
	suspects := slices.DeleteFunc(slices.Clone(edits), func(edit *model.Edit) bool { return !read[edit.At.File] })
	if len(suspects) == 0 {
		return edits
	}
	return suspects
}

func (c *fixCheck) try(ctx context.Context, edits []*model.Edit) ([]surprise, error) {
	after, err := c.render(ctx, edits)
	if err != nil {
		return nil, err
	}
	intent := fix.IntentOf(edits)
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(c.before)), maps.Keys(after)))))
	surprises := parallel.Map(names, func(name string) surprise {
		if reason := intent.Surprise(c.before.unit(name), after.unit(name)); reason != "" {
			return surprise{cmp.Or(c.before[name], after[name]), errors.New(reason)}
		}
		return surprise{}
	})
	return slices.DeleteFunc(surprises, func(s surprise) bool { return s.reason == nil }), ctx.Err()
}

// render renders every cluster that reads a touched file, whether or not the run was narrowed to it.
func (c *fixCheck) render(ctx context.Context, edits []*model.Edit) (renders, error) {
	edited := c.withEdits(c.filesWith(edits))
	defer edited.showProgress()()
	graph := edited.expand(ctx)
	clusters := graph.ClustersOf(graph.Select(c.touched.covers, true))
	if _, err := edited.resolve(ctx, clusters); err != nil {
		return nil, err
	}
	all := renders{}
	for _, cluster := range clusters {
		for _, node := range nodesOf([]*expand.Cluster{cluster}, nil) {
			name := cluster.Name() + "\x00" + node.Unit.Name
			// Clusters whose destination is not known may have one name.
			for all[name] != nil {
				name += "\x00"
			}
			all[name] = node
		}
	}
	return all, nil
}

func (r renders) unit(name string) *model.Unit {
	if node := r[name]; node != nil {
		return node.Unit
	}
	return nil
}
