package spec

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

var flagSyntax = regexp.MustCompile(`^[\w.-]+$`)

func checkArgs(list yamldoc.Place, args []v1beta4.Arg, reserved []reservedArg) {
	for i, arg := range args {
		at := list.Index(i).At("name")
		switch {
		case !required(at, arg.Name, "name: v"):
		case strings.HasPrefix(arg.Name, "-"):
			at.Errorf("kubeadm adds the hyphens; remove them")
		case strings.ContainsAny(arg.Name, "= \t\n"):
			at.Errorf("expected a flag's name alone; put the rest under value")
		case !flagSyntax.MatchString(arg.Name):
			at.Errorf("%+q is not a flag's name, which has only letters, digits and plain hyphens", arg.Name)
		}
		if strings.ContainsRune(arg.Value, 0) {
			list.Index(i).At("value").Errorf("an argument cannot hold a NUL character; remove it")
		}
		for _, rule := range reserved {
			if rule.matches(arg) {
				at.Errorf("%s cannot be overridden: %s", arg.Name, rule.reason)
			}
		}
	}
}

func (r reservedArg) matches(arg v1beta4.Arg) bool {
	if on, _ := strconv.ParseBool(arg.Value); on && r.onlyFalse {
		return false
	}
	return slices.ContainsFunc(strings.Fields(r.names), func(pattern string) bool {
		matched, _ := path.Match(pattern, flagName(arg))
		return matched
	})
}

// flagName is the name as Kubernetes' own programs read it, with - for _.
func flagName(arg v1beta4.Arg) string { return strings.ReplaceAll(arg.Name, "_", "-") }

// checkPodArgs is for the arguments of a static pod.
func checkPodArgs(list yamldoc.Place, args []v1beta4.Arg, reserved []reservedArg) {
	checkArgs(list, args, reserved)
	for i, arg := range args {
		if strings.Contains(arg.Value, "$$") {
			list.Index(i).At("value").Warnf("in a pod's arguments Kubernetes reads $$ as $; write $$$$ to get both")
		}
	}
}

// removedKubeletFlags are still common in guides, and no supported kubelet starts with one.
var removedKubeletFlags = strings.Fields(`allow-privileged cni-bin-dir cni-cache-dir cni-conf-dir container-runtime docker-endpoint
	dynamic-config-dir image-pull-progress-deadline log-dir log-file logtostderr network-plugin`)

// kubeletPairs are the kubelet's flags that take pairs, with what stands inside a pair.
var kubeletPairs = map[string]struct {
	separator string
	check     func(at yamldoc.Place, key, value string)
}{
	"node-labels":     {"=", checkLabel},
	"kube-reserved":   {"=", checkReservation},
	"system-reserved": {"=", checkReservation},
	"eviction-hard":   {"<", checkThreshold},
	"eviction-soft":   {"<", checkThreshold},
}

func checkKubeletArgs(list yamldoc.Place, args []v1beta4.Arg) {
	checkArgs(list, args, reservedKubeletArgs)
	for i, arg := range args {
		if slices.Contains(removedKubeletFlags, flagName(arg)) {
			list.Index(i).At("name").Errorf("the kubelet no longer has this flag, and would not start; remove it")
		}
		at := list.Index(i).At("value")
		if strings.ContainsFunc(arg.Value, unicode.IsSpace) || strings.ContainsAny(arg.Value, `"\`) {
			at.Errorf("kubeadm writes the kubelet's arguments unquoted, so a space, a quote or a backslash would not arrive; use the kubelet block instead")
		}
		value := arg.Value
		if flagName(arg) != "node-labels" && strings.Contains(value, "'") {
			at.Warnf("systemd drops single quotes from the kubelet's arguments; remove them, or use the kubelet block")
			value = strings.ReplaceAll(value, "'", "")
		}
		if pairs, found := kubeletPairs[flagName(arg)]; found {
			for key, value := range splitPairs(value, pairs.separator) {
				pairs.check(at, key, value)
			}
		}
	}
}

// lastArg returns the value that wins for an argument, or "".
func lastArg(args []v1beta4.Arg, name string) (value string) {
	for _, arg := range args {
		if arg.Name == name {
			value = arg.Value
		}
	}
	return value
}
