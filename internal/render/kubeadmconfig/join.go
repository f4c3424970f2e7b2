package kubeadmconfig

import (
	"encoding/json"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
)

func joinControlPlane(s *spec.Spec) (json.RawMessage, error) {
	required := v1beta4.JoinConfiguration{
		TypeMeta:         kubeadmKind("JoinConfiguration"),
		ControlPlane:     &v1beta4.JoinControlPlane{LocalAPIEndpoint: localEndpoint(s)},
		NodeRegistration: v1beta4.NodeRegistrationOptions{KubeletExtraArgs: kubeletArgs(s, s.Kubeadm.Join.NodeRegistration, s.ControlPlane.Extras)},
	}
	defaults := v1beta4.JoinConfiguration{NodeRegistration: controlPlaneDefaults(s)}
	return layer(defaults, s.Written("kubeadm", "joinConfiguration"), required)
}

// joinWorker leaves out the parts of the user's block that speak of control
// planes. A worker's taints are its pool's alone.
func joinWorker(s *spec.Spec, pool spec.Pool) (json.RawMessage, error) {
	written := s.Written("kubeadm", "joinConfiguration")
	written = without(without(written, "controlPlane"), "nodeRegistration", "taints")
	required := v1beta4.JoinConfiguration{
		TypeMeta: kubeadmKind("JoinConfiguration"),
		NodeRegistration: v1beta4.NodeRegistrationOptions{
			Taints:           pool.NodeTaints(),
			KubeletExtraArgs: withLabels(kubeletArgs(s, s.Kubeadm.Join.NodeRegistration, pool.Extras), pool.Labels),
		},
	}
	return layer(v1beta4.JoinConfiguration{}, written, required)
}
