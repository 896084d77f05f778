package model

import "time"

// Limits bound what one file or unit may cost. Each comment gives the key under limits: in the config.
type Limits struct {
	Memory        int64         // memory: bytes, for one worker or one policy evaluation
	TemplateTime  time.Duration // template-time: for one run of ytt, Helm or Rego
	KustomizeTime time.Duration // kustomize-time: for one build
	FileSize      int64         // file-size: bytes
	AliasNodes    int           // alias-nodes: nodes that aliases may add to one file
	Nesting       int           // nesting: depth of one document
	Reads         int           // reads: files that one build reads, repeats included
	DeployerDepth int           // deployer-depth: deployers that apply deployers
	DeployedUnits int           // deployed-units: units that one top unit leads to
}

// DefaultLimits returns limits far above what real repositories need.
func DefaultLimits() Limits {
	return Limits{
		Memory:        2 << 30,
		TemplateTime:  20 * time.Second,
		KustomizeTime: 120 * time.Second,
		FileSize:      32 << 20,
		AliasNodes:    500_000,
		Nesting:       500,
		Reads:         20_000,
		DeployerDepth: 20,
		DeployedUnits: 20_000,
	}
}
