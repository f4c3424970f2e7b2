package spec

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// The minor releases whose kubeadm is known to take the v1beta4 API.
const (
	oldestMinor = 31
	newestMinor = 37
)

var majorMinor = regexp.MustCompile(`^\d+\.\d+$`)

func checkVersion(s *Spec, top yamldoc.Place) {
	at := top.At("kubernetesVersion")
	if !required(at, s.KubernetesVersion, "kubernetesVersion: 1.34.3") {
		return
	}
	text := strings.TrimLeft(s.KubernetesVersion, "vV")
	parsed, err := version.ParseSemantic(text)
	switch {
	case majorMinor.MatchString(text):
		at.Errorf("%s has no patch number; name an exact release, such as %s.0", text, text)
	case err != nil || parsed.PreRelease() != "" || parsed.BuildMetadata() != "":
		at.Errorf("expected a release as MAJOR.MINOR.PATCH, such as 1.34.3, found %q", s.KubernetesVersion)
	case parsed.Major() != 1 || parsed.Minor() < oldestMinor:
		at.Errorf("%s is not supported; use 1.%d.0 or a later 1.x release", text, oldestMinor)
	default:
		s.KubernetesVersion = parsed.String()
		if parsed.Minor() > newestMinor {
			at.Warnf("%s is newer than 1.%d, the last release that this joinery knows; check the number, or upgrade joinery", text, newestMinor)
		}
	}
}

// Minor is the middle number of the Kubernetes version, or 0 if that is invalid.
func (s *Spec) Minor() uint {
	parsed, err := version.ParseSemantic(s.KubernetesVersion)
	if err != nil {
		return 0
	}
	return parsed.Minor()
}
