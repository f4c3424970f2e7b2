package spec

import (
	"iter"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

const (
	keyRule   = "an optional DNS prefix and a slash, then " + valueRule
	valueRule = `up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
)

func checkLabel(at yamldoc.Place, key, value string) {
	switch {
	case len(validation.IsQualifiedName(key)) > 0:
		at.KeyErrorf("%q is not a valid label key; use %s", key, keyRule)
	case reservedLabel(key) && !kubeletapis.IsKubeletLabel(key):
		at.KeyErrorf("a kubelet refuses to start with the label %s; use your own prefix or node.kubernetes.io/, or add it later with kubectl label", key)
	case len(validation.IsValidLabelValue(value)) > 0:
		at.Errorf("%q is not a valid label value; use %s", value, valueRule)
	case key == corev1.LabelHostname || key == corev1.LabelArchStable || key == corev1.LabelOSStable:
		at.KeyWarnf("each kubelet sets %s to what its machine has; remove it", key)
	}
}

func reservedLabel(key string) bool {
	prefix, _, found := strings.Cut(key, "/")
	return found && (strings.HasSuffix("."+prefix, ".kubernetes.io") || strings.HasSuffix("."+prefix, ".k8s.io"))
}

// SplitLabels reads the value of the kubelet's node-labels argument.
func SplitLabels(argument string) iter.Seq2[string, string] { return splitPairs(argument, "=") }

func splitPairs(argument, separator string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for pair := range strings.SplitSeq(argument, ",") {
			key, value, _ := strings.Cut(pair, separator)
			if pair != "" && !yield(strings.TrimSpace(key), strings.TrimSpace(value)) {
				return
			}
		}
	}
}
