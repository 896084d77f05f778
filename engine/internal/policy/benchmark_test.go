package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// service is five objects that give the origin, label and fight rules work. One in ten is at fault.
const service = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, namespace: shop, labels: {app: NAME, tier: web, team: shop}}
spec:
  FAULT: 2
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME, tier: web, team: shop}}
    spec: {containers: [{name: web, image: registry.example/web:1.0}]}
---
apiVersion: v1
kind: Service
metadata: {name: NAME, namespace: shop}
spec: {selector: {app: NAME, tier: web}, ports: [{port: 80}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: NAME, namespace: shop}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}, minReplicas: 3, maxReplicas: 9}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: NAME, namespace: shop}
data: {LOG_LEVEL: info}
---
apiVersion: v1
kind: Secret
metadata: {name: NAME, namespace: shop}
stringData: {token: NAME}
---
`

func services(tb testing.TB, objects int, deployer model.Deployer) *model.Cluster {
	var text strings.Builder
	for i := range objects / 5 {
		field := "minReadySeconds"
		if i%10 == 9 {
			field = "replicas"
		}
		text.WriteString(strings.NewReplacer("NAME", fmt.Sprintf("web-%d", i), "FAULT", field).Replace(service))
	}
	cluster := clusterOf(tb, text.String())
	cluster.Units[0].Deployer = deployer
	return cluster
}

// BenchmarkStart is what a run on one small unit pays for its rules.
func BenchmarkStart(b *testing.B) {
	cluster := services(b, 5, model.Flux)
	for b.Loop() {
		evaluate(b, compile(b, nil), cluster)
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := Load(nil, model.DefaultLimits()); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkEvaluate(b *testing.B) {
	evaluator := compile(b, nil)
	for _, deployer := range []model.Deployer{model.Flux, model.Kapp} {
		for _, objects := range []int{5, 1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d", deployer, objects), func(b *testing.B) {
				cluster := services(b, objects, deployer)
				for b.Loop() {
					evaluate(b, evaluator, cluster)
				}
			})
		}
	}
}
