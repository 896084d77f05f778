package render

import (
	"crypto/sha256"
	"sync"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// manifestCache holds each distinct manifest once: overlays of one base render mostly the same objects.
type manifestCache struct{ byDigest sync.Map }

// DecodeManifest decodes an object that a worker sent as JSON.
func (e *Env) DecodeManifest(encoded []byte) (model.Manifest, error) {
	digest := sha256.Sum256(encoded)
	known, found := e.manifests.byDigest.Load(digest)
	if !found {
		var manifest map[string]any
		if err := json.Unmarshal(encoded, &manifest); err != nil {
			return nil, err
		}
		known, _ = e.manifests.byDigest.LoadOrStore(digest, manifest)
	}
	manifest, _ := known.(map[string]any)
	return manifest, nil
}
