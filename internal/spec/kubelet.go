package spec

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/utils/ptr"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// kubeletWords are the settings that take one of a few words.
var kubeletWords = []struct{ path, words string }{
	{"authorization.mode", "AlwaysAllow Webhook"},
	{"cpuManagerPolicy", "none static"},
	{"hairpinMode", "hairpin-veth none promiscuous-bridge"},
	{"memoryManagerPolicy", "None Static"},
	{"memorySwap.swapBehavior", "LimitedSwap NoSwap"},
	{"topologyManagerPolicy", "best-effort none restricted single-numa-node"},
	{"topologyManagerScope", "container pod"},
}

var (
	reservable = []string{"cpu", "ephemeral-storage", "memory", "pid"}
	signals    = strings.Fields(`allocatableMemory.available containerfs.available containerfs.inodesFree imagefs.available
		imagefs.inodesFree memory.available nodefs.available nodefs.inodesFree pid.available`)
)

// checkKubelet finds the common settings with which a kubelet refuses to start.
func checkKubelet(s *Spec, at yamldoc.Place) {
	config := &s.Kubelet
	for _, setting := range kubeletWords {
		// A later release may know more words.
		if at := at.At(strings.Split(setting.path, ".")...); at.Exists() && at.Node().Text != "" && s.Minor() <= newestMinor {
			oneOf(at, at.Node().Text, strings.Fields(setting.words)...)
		}
	}
	checkEach(at.At("kubeReserved"), config.KubeReserved, checkReservation)
	checkEach(at.At("systemReserved"), config.SystemReserved, checkReservation)
	checkEach(at.At("evictionHard"), config.EvictionHard, checkThreshold)
	checkEach(at.At("evictionSoft"), config.EvictionSoft, func(at yamldoc.Place, signal, value string) {
		checkThreshold(at, signal, value)
		if _, found := config.EvictionSoftGracePeriod[signal]; !found && value != "0%" && value != "100%" {
			at.KeyErrorf("a soft threshold needs a grace period; add %s under evictionSoftGracePeriod", signal)
		}
	})
	if config.ContainerLogMaxSize != "" {
		checkQuantity(at.At("containerLogMaxSize"), config.ContainerLogMaxSize)
	}
	for i, server := range config.ClusterDNS {
		if _, err := netip.ParseAddr(server); err != nil {
			at.At("clusterDNS").Index(i).Warnf("the kubelet ignores all but IP addresses here; give one, without a port")
		}
	}
	checkKubeletBounds(at, config)
}

func checkKubeletBounds(at yamldoc.Place, config *kubeletv1beta1.KubeletConfiguration) {
	if config.MaxPods < 0 {
		at.At("maxPods").Errorf("cannot be negative; leave it out for the default, 110")
	}
	if ptr.Deref(config.ContainerLogMaxFiles, 5) < 2 {
		at.At("containerLogMaxFiles").Errorf("a kubelet keeps at least 2; raise it")
	}
	high, low := ptr.Deref(config.ImageGCHighThresholdPercent, 85), ptr.Deref(config.ImageGCLowThresholdPercent, 80)
	if low < 0 || low >= high || high > 100 {
		key := "imageGCHighThresholdPercent"
		if !at.At(key).Exists() {
			key = "imageGCLowThresholdPercent"
		}
		at.At(key).Errorf("the high threshold is %d and the low one %d; set both, from 0 to 100, with the low one lower", high, low)
	}
	if ptr.Deref(config.SerializeImagePulls, false) && ptr.Deref(config.MaxParallelImagePulls, 1) > 1 {
		at.At("maxParallelImagePulls").Errorf("serializeImagePulls allows one at a time; set that to false")
	}
	if whole := config.ShutdownGracePeriod.Duration; config.ShutdownGracePeriodCriticalPods.Duration > whole {
		at.At("shutdownGracePeriodCriticalPods").Errorf("this is part of shutdownGracePeriod, which is %s; make that at least as long", whole)
	}
}

func checkEach(at yamldoc.Place, values map[string]string, check func(at yamldoc.Place, key, value string)) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		check(at.At(key), key, values[key])
	}
}

func checkReservation(at yamldoc.Place, name, value string) {
	if !slices.Contains(reservable, name) {
		at.KeyErrorf("a kubelet cannot reserve %q; %s", name, yamldoc.Suggest(name, reservable))
	}
	checkQuantity(at, value)
}

func checkThreshold(at yamldoc.Place, signal, value string) {
	if !slices.Contains(signals, signal) {
		at.KeyErrorf("%q is not an eviction signal; %s", signal, yamldoc.Suggest(signal, signals))
	}
	if !strings.HasSuffix(value, "%") {
		if checkQuantity(at, value).IsZero() {
			at.Errorf("a kubelet refuses a threshold of zero; write 0%% to turn it off")
		}
	} else if percent, err := strconv.ParseFloat(strings.TrimRight(value, "%"), 32); err != nil || percent < 0 || percent > 100 {
		at.Errorf("expected a share from 0%% to 100%%, found %q", value)
	}
}

func checkQuantity(at yamldoc.Place, value string) *resource.Quantity {
	quantity, err := resource.ParseQuantity(value)
	if err != nil || quantity.Sign() < 0 {
		at.Errorf("expected a quantity such as 500m, 100Mi or 1G, found %q", value)
	}
	return &quantity
}
