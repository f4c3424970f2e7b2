package spec

import (
	"maps"
	"math"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// featureGates has the minor releases of kubeadm that know each gate. In any other it is fatal at boot.
var featureGates = map[string]struct{ first, last uint }{
	"ControlPlaneKubeletLocalMode":     {oldestMinor, 35},
	"EtcdLearnerMode":                  {oldestMinor, 32},
	"NodeLocalCRISocket":               {32, 36},
	"PublicKeysECDSA":                  {oldestMinor, 36},
	"RootlessControlPlane":             {oldestMinor, math.MaxUint},
	"WaitForAllControlPlaneComponents": {oldestMinor, 34},
}

// imageRepository is a registry's host, a path, or both. It leaves the finer points to kubeadm.
var imageRepository = regexp.MustCompile(`^([\w.-]+|\[[[:xdigit:]:]+\])(:[0-9]+)?(/[a-z0-9][a-z0-9_.-]*)*$`)

func checkClusterConfiguration(s *Spec, top yamldoc.Place) {
	at, cluster := top.At("kubeadm", "clusterConfiguration"), s.Kubeadm.Cluster
	checkComponent(at.At("apiServer"), cluster.APIServer.ControlPlaneComponent, reservedAPIServerArgs)
	checkComponent(at.At("controllerManager"), cluster.ControllerManager, reservedControllerManagerArgs)
	checkComponent(at.At("scheduler"), cluster.Scheduler, nil)
	checkSANs(at.At("apiServer", "certSANs"), cluster.APIServer.CertSANs)
	if etcd := cluster.Etcd.Local; etcd != nil {
		at := at.At("etcd", "local")
		checkPodArgs(at.At("extraArgs"), etcd.ExtraArgs, reservedEtcdArgs)
		checkSANs(at.At("serverCertSANs"), etcd.ServerCertSANs)
		checkSANs(at.At("peerCertSANs"), etcd.PeerCertSANs)
		if at.At("dataDir").Exists() {
			checkAbsolute(at.At("dataDir"), etcd.DataDir)
		}
	}
	if domain := cluster.Networking.DNSDomain; domain != "" && len(validation.IsDNS1123Subdomain(domain)) > 0 {
		at.At("networking", "dnsDomain").Errorf("%q is not a DNS name; use one such as cluster.local", domain)
	}
	if strings.Contains(cluster.ImageRepository, "://") {
		at.At("imageRepository").Errorf("expected host[/path], found a URL; remove the scheme")
	} else if cluster.ImageRepository != "" && !imageRepository.MatchString(cluster.ImageRepository) {
		at.At("imageRepository").Errorf("expected host[:port][/path], with the path in lower case and no slash or tag at its end")
	}
	if algorithm := cluster.EncryptionAlgorithm; algorithm != "" {
		oneOf(at.At("encryptionAlgorithm"), algorithm, v1beta4.EncryptionAlgorithmECDSAP256, v1beta4.EncryptionAlgorithmECDSAP384,
			v1beta4.EncryptionAlgorithmRSA2048, v1beta4.EncryptionAlgorithmRSA3072, v1beta4.EncryptionAlgorithmRSA4096)
	}
	for _, gate := range slices.Sorted(maps.Keys(cluster.FeatureGates)) {
		checkFeatureGate(at.At("featureGates", gate), gate, s.Minor())
	}
}

func checkFeatureGate(at yamldoc.Place, gate string, minor uint) {
	switch known, found := featureGates[gate]; {
	case !found && minor <= newestMinor:
		at.KeyErrorf("not a feature gate of kubeadm (a component's gates go in its extraArgs); %s", yamldoc.Suggest(gate, slices.Sorted(maps.Keys(featureGates))))
	case !found || minor < oldestMinor:
	case minor > known.last:
		at.KeyErrorf("from 1.%d kubeadm refuses this gate, whose feature is always on or has a field of its own; remove it", known.last+1)
	case minor < known.first:
		at.KeyErrorf("kubeadm has this gate only from 1.%d; remove it", known.first)
	}
}

func checkComponent(at yamldoc.Place, component v1beta4.ControlPlaneComponent, reserved []reservedArg) {
	checkPodArgs(at.At("extraArgs"), component.ExtraArgs, reserved)
	for i, variable := range component.ExtraEnvs {
		required(at.At("extraEnvs").Index(i).At("name"), variable.Name, "name: GOGC")
	}
	for i, volume := range component.ExtraVolumes {
		at := at.At("extraVolumes").Index(i)
		if required(at.At("name"), volume.Name, "name: audit") && len(validation.IsDNS1123Label(volume.Name)) > 0 {
			at.At("name").Errorf("%q is not a valid volume name; use up to 63 lower-case letters, digits and hyphens", volume.Name)
		}
		if volume.PathType != "" {
			oneOf(at.At("pathType"), volume.PathType, corev1.HostPathDirectory, corev1.HostPathDirectoryOrCreate, corev1.HostPathFile,
				corev1.HostPathFileOrCreate, corev1.HostPathSocket, corev1.HostPathCharDev, corev1.HostPathBlockDev)
		}
		checkAbsolute(at.At("hostPath"), volume.HostPath)
		checkAbsolute(at.At("mountPath"), volume.MountPath)
	}
}

func checkAbsolute(at yamldoc.Place, name string) {
	if !path.IsAbs(name) {
		at.Errorf("expected a path that starts with /, found %q", name)
	}
}

func checkSANs(list yamldoc.Place, names []string) {
	for i, name := range names {
		if _, err := netip.ParseAddr(name); err != nil && len(validation.IsDNS1123Subdomain(strings.TrimPrefix(name, "*."))) > 0 {
			list.Index(i).Errorf("expected an IP address or a DNS name in lower case, without a scheme or port, found %q", name)
		}
	}
}
