package kubeadmconfig

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	tokenv1 "k8s.io/kubernetes/cmd/kubeadm/app/apis/bootstraptoken/v1"
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
)

func initialize(s *spec.Spec) (json.RawMessage, error) {
	required := v1beta4.InitConfiguration{
		TypeMeta:         kubeadmKind("InitConfiguration"),
		BootstrapTokens:  []tokenv1.BootstrapToken{WorkerToken(s)},
		LocalAPIEndpoint: localEndpoint(s),
		NodeRegistration: v1beta4.NodeRegistrationOptions{
			KubeletExtraArgs: kubeletArgs(s, s.Kubeadm.Init.NodeRegistration, s.ControlPlane.Extras),
		},
	}
	defaults := v1beta4.InitConfiguration{NodeRegistration: controlPlaneDefaults(s)}
	return layer(defaults, s.Written("kubeadm", "initConfiguration"), required)
}

// WorkerToken describes the token without its value. Unless the user says
// otherwise it never expires, so that a scaling group still works next month.
func WorkerToken(s *spec.Spec) tokenv1.BootstrapToken {
	var token tokenv1.BootstrapToken
	if user := s.Kubeadm.Init.BootstrapTokens; len(user) > 0 {
		token = user[0]
	}
	if token.TTL == nil && token.Expires == nil {
		token.TTL = &metav1.Duration{}
	}
	if len(token.Groups) == 0 {
		token.Groups = tokenv1.DefaultTokenGroups
	}
	if len(token.Usages) == 0 {
		token.Usages = tokenv1.DefaultTokenUsages
	}
	return token
}

func localEndpoint(s *spec.Spec) v1beta4.APIEndpoint {
	if s.BindPort() == spec.DefaultPort {
		return v1beta4.APIEndpoint{}
	}
	return v1beta4.APIEndpoint{BindPort: s.BindPort()}
}
