package cartographer

import (
	"maps"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// unknown stands for a config that only a cluster computes. The rules take a variable as unknown.
const unknown = "${config}"

// output is what a resource hands to later ones. Its template's kind decides which fields count.
type output struct{ url, revision, image, config any }

// placeholders are shaped like the real thing, because templates split them.
func placeholders() output {
	return output{
		url:      "https://placeholder.invalid/source.tar.gz",
		revision: "main/" + strings.Repeat("0", 40),
		image:    "placeholder.invalid/app@sha256:" + strings.Repeat("0", 64),
		config:   unknown,
	}
}

// permissiveConfig is an unknown config for ytt, which cannot carry a marker through its code. It
// has the owner's labels wherever a template may look, so that none is reported lost on its account.
func permissiveConfig(labels map[string]any) map[string]any {
	metadata := map[string]any{"labels": labels, "annotations": map[string]any{}}
	containers := []any{map[string]any{"name": "workload", "image": placeholders().image}}
	template := map[string]any{"metadata": metadata, "spec": map[string]any{"containers": containers}}
	config := maps.Clone(labels)
	maps.Copy(config, map[string]any{
		"labels": labels, "metadata": metadata, "template": template,
		"spec": map[string]any{"containers": containers, "template": template},
	})
	return config
}

// outputOf evaluates a template's output paths on what it stamped, where they resolve offline.
func outputOf(template entry, stamped model.Manifest, in inputs, ownerLabels map[string]string) output {
	if template.Manifest.Kind() == "ClusterDeploymentTemplate" && in.deployment != nil {
		return *in.deployment
	}
	stamped = relabelled(stamped, ownerLabels)
	if stamped.GroupKind() == (model.GroupKind{Group: "conventions.carto.run", Kind: "PodIntent"}) {
		stamped = stamped.With(model.Path{"status", "template"}, stamped.Get("spec", "template"))
	}
	result := placeholders()
	for key, field := range map[string]*any{
		"urlPath": &result.url, "revisionPath": &result.revision, "imagePath": &result.image, "configPath": &result.config,
	} {
		if path := template.Manifest.Text("spec", key); path != "" {
			if value, err := evaluate(path, stamped); err == nil && value != nil {
				*field = value
			}
		}
	}
	return result
}

// relabelled gives an object and its pod template the labels that they lost. That loss is reported
// at their own template, and must not be reported again at each one that takes them as its config.
func relabelled(stamped model.Manifest, ownerLabels map[string]string) model.Manifest {
	for _, holder := range []model.Path{{}, {"spec", "template"}} {
		if stamped.Map(holder...) == nil {
			continue
		}
		path := holder.Join("metadata", "labels")
		labels := map[string]any{}
		for key, value := range ownerLabels {
			labels[key] = value
		}
		maps.Copy(labels, stamped.Map(path...))
		stamped = stamped.With(path, labels)
	}
	return stamped
}

// inputs are the outputs that a resource takes, by the names that it gives them.
type inputs struct {
	sources, images, configs map[string]output
	deployment               *output
}

func newInputs(r resource, outputs map[string]output) inputs {
	named := func(references []reference) map[string]output {
		byName := map[string]output{}
		for _, reference := range references {
			if output, found := outputs[reference.Resource]; found {
				byName[reference.Name] = output
			}
		}
		return byName
	}
	in := inputs{sources: named(r.Sources), images: named(r.Images), configs: named(r.Configs)}
	if r.Deployment != nil {
		if output, found := outputs[r.Deployment.Resource]; found {
			in.deployment = &output
		}
	}
	return in
}

// placeholderInputs are those of a template that no blueprint feeds.
func placeholderInputs() inputs {
	stub := placeholders()
	return inputs{
		sources:    map[string]output{"source": stub},
		images:     map[string]output{"image": stub},
		configs:    map[string]output{"config": stub},
		deployment: &stub,
	}
}

func (in inputs) passThrough(name string) output {
	for _, byName := range []map[string]output{in.sources, in.images, in.configs} {
		if output, found := byName[name]; found {
			return output
		}
	}
	return placeholders()
}

// context returns the keys of a template's context that come from its inputs.
func (in inputs) context(unknownConfig any) map[string]any {
	sources, images, configs := map[string]any{}, map[string]any{}, map[string]any{}
	context := map[string]any{"sources": sources, "images": images, "configs": configs, "deployment": nil}
	for name, input := range in.sources {
		sources[name] = map[string]any{"name": name, "url": input.url, "revision": input.revision}
		if len(in.sources) == 1 {
			context["source"] = sources[name]
		}
	}
	for name, input := range in.images {
		images[name] = map[string]any{"name": name, "image": input.image}
		if len(in.images) == 1 {
			context["image"] = input.image
		}
	}
	for name, input := range in.configs {
		if input.config == unknown {
			input.config = unknownConfig
		}
		configs[name] = map[string]any{"name": name, "config": input.config}
		if len(in.configs) == 1 {
			context["config"] = input.config
		}
	}
	if in.deployment != nil {
		context["deployment"] = map[string]any{"name": "", "url": in.deployment.url, "revision": in.deployment.revision}
	}
	return context
}
