package kubeadmconfig

import (
	"slices"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
)

// withCloudProvider completes the user's arguments to the kubelet or the
// controller manager. The API server has no such flag from 1.33.
func withCloudProvider(s *spec.Spec, args []v1beta4.Arg) []v1beta4.Arg {
	external := v1beta4.Arg{Name: "cloud-provider", Value: spec.CloudProviderExternal}
	if s.CloudProvider != spec.CloudProviderExternal || slices.Contains(args, external) {
		return args
	}
	return append(slices.Clone(args), external)
}
