package kubeadmconfig

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
)

const labelsArg = "node-labels"

// controlPlaneDefaults relies on kubeadm's telling an empty list of taints from none.
func controlPlaneDefaults(s *spec.Spec) (node v1beta4.NodeRegistrationOptions) {
	if s.ControlPlane.Schedulable {
		node.Taints = []corev1.Taint{}
	}
	return node
}

// kubeletArgs lays a role's arguments over the cluster's. Labels add up.
func kubeletArgs(s *spec.Spec, shared v1beta4.NodeRegistrationOptions, role spec.Extras) []v1beta4.Arg {
	own := func(name string) bool {
		return slices.ContainsFunc(role.KubeletArgs, func(arg v1beta4.Arg) bool { return arg.Name == name })
	}
	args := slices.DeleteFunc(slices.Clone(shared.KubeletExtraArgs), func(arg v1beta4.Arg) bool { return arg.Name != labelsArg && own(arg.Name) })
	if args = append(args, role.KubeletArgs...); own(labelsArg) {
		args = withLabels(args, nil)
	}
	return withCloudProvider(s, args)
}

// withLabels folds the user's node-labels arguments and the pool's labels into
// one argument. The pool wins, as the more specific of the two.
func withLabels(args []v1beta4.Arg, pool map[string]string) []v1beta4.Arg {
	var merged []v1beta4.Arg
	all := labels.Set{}
	for _, arg := range args {
		if arg.Name != labelsArg {
			merged = append(merged, arg)
			continue
		}
		maps.Insert(all, spec.SplitLabels(arg.Value))
	}
	maps.Copy(all, pool)
	if len(all) > 0 {
		merged = append(merged, v1beta4.Arg{Name: labelsArg, Value: all.String()})
	}
	return merged
}
