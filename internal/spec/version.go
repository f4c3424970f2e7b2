package spec

import (
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// The minor releases whose kubeadm is known to take the v1beta4 API.
const (
	oldestMinor = 31
	newestMinor = 37
)

// endOfLife is the last day on which each minor release, from the oldest on, gets patches.
var endOfLife = [newestMinor - oldestMinor + 1]string{"2025-11-11", "2026-02-28", "2026-06-28", "2026-10-27", "2027-02-28", "2027-06-28", "2027-10-28"}

// soundEtcdFrom has, for the minor releases that began with an etcd between 3.5.1 and 3.5.19, the first patch that has a later one.
var soundEtcdFrom = map[uint]uint{31: 14, 32: 10}

var majorMinor = regexp.MustCompile(`^\d+\.\d+$`)

func checkVersion(s *Spec, top yamldoc.Place) {
	at := top.At("kubernetesVersion")
	if !required(at, s.KubernetesVersion, "kubernetesVersion: 1.37.3") {
		return
	}
	text := strings.TrimLeft(s.KubernetesVersion, "vV")
	parsed, err := version.ParseSemantic(text)
	switch {
	case majorMinor.MatchString(text):
		at.Errorf("%s has no patch number; name an exact release, such as %s.0", text, text)
	case err != nil || parsed.PreRelease() != "" || parsed.BuildMetadata() != "":
		at.Errorf("expected a release as MAJOR.MINOR.PATCH, such as 1.37.3, found %q", s.KubernetesVersion)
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

// checkEtcdVersion knows only the etcd that kubeadm chooses.
func checkEtcdVersion(s *Spec, top yamldoc.Place) {
	parsed, err := version.ParseSemantic(s.KubernetesVersion)
	if local := s.Kubeadm.Cluster.Etcd.Local; err != nil || s.ExternalEtcd() || local != nil && local.ImageTag != "" {
		return
	}
	if sound := soundEtcdFrom[parsed.Minor()]; parsed.Patch() < sound {
		top.At("kubernetesVersion").Warnf("%s comes with an etcd that misrecords a learner's promotion, which breaks the later upgrade to etcd 3.6; use 1.%d.%d or later",
			parsed, parsed.Minor(), sound)
	}
}

// EndOfLife returns the day after which a release gets no patches, as YYYY-MM-DD, if it is before now.
func EndOfLife(release string, now time.Time) (day string, past bool) {
	parsed, err := version.ParseSemantic(release)
	if err != nil || parsed.Minor() < oldestMinor || parsed.Minor() > newestMinor {
		return "", false
	}
	day = endOfLife[parsed.Minor()-oldestMinor]
	return day, day < now.UTC().Format(time.DateOnly)
}
