package expand

import (
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// clusterScopedKinds are Kubernetes' own, by API group.
var clusterScopedKinds = map[string][]string{
	"": {"ComponentStatus", "Namespace", "Node", "PersistentVolume"},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"networking.k8s.io":            {"IPAddress", "IngressClass", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"policy":                       {"PodSecurityPolicy"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},
}

func isBuiltinClusterScoped(kind model.GroupKind) bool {
	return slices.Contains(clusterScopedKinds[kind.Group], kind.Kind)
}

// applyCustomScopes takes the namespace from each object that a CRD of the cluster says has none.
// A placeholder CRD has no say, since its scope may be the very thing that is wrong.
func applyCustomScopes(cluster *model.Cluster) {
	var objects []*model.Object
	clusterScoped := map[model.GroupKind]bool{}
	for _, unit := range cluster.Units {
		for _, object := range unit.Objects() {
			objects = append(objects, object)
			spec := object.Manifest.Map("spec")
			if object.Manifest.Kind() == "CustomResourceDefinition" && spec.Text("scope") == "Cluster" && !isPlaceholder(object) {
				clusterScoped[model.GroupKind{Group: spec.Text("group"), Kind: spec.Text("names", "kind")}] = true
			}
		}
	}
	for _, object := range objects {
		if clusterScoped[object.Manifest.GroupKind()] {
			object.Namespace, object.ClusterScoped = "", true
		}
	}
}
