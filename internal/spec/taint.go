package spec

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

var effects = []string{
	string(corev1.TaintEffectNoSchedule),
	string(corev1.TaintEffectPreferNoSchedule),
	string(corev1.TaintEffectNoExecute),
}

// NodeTaints returns the pool's taints as Kubernetes has them.
func (p Pool) NodeTaints() []corev1.Taint {
	var taints []corev1.Taint
	for _, text := range p.Taints {
		taints = append(taints, splitTaint(text))
	}
	return taints
}

func splitTaint(text string) corev1.Taint {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}

func checkTaints(at yamldoc.Place, texts []string) {
	seen := map[corev1.Taint]bool{}
	for i, text := range texts {
		taint := splitTaint(text)
		if taint.Effect == "" {
			at.Index(i).Errorf("expected key[=value]:Effect, such as dedicated=batch:NoSchedule, found %q", text)
		}
		checkTaint(at.Index(i), taint, seen)
		texts[i] = taint.ToString()
	}
}

// checkTaint adds the taint to seen, which holds those before it in its list.
func checkTaint(at yamldoc.Place, taint corev1.Taint, seen map[corev1.Taint]bool) {
	identity := corev1.Taint{Key: taint.Key, Effect: taint.Effect}
	switch effect := string(taint.Effect); {
	case len(validation.IsQualifiedName(taint.Key)) > 0:
		at.Errorf("%q is not a valid taint key; use %s", taint.Key, keyRule)
	case len(validation.IsValidLabelValue(taint.Value)) > 0:
		at.Errorf("%q is not a valid taint value; use %s", taint.Value, valueRule)
	case !slices.Contains(effects, effect):
		at.Errorf("unknown taint effect %q; %s", effect, yamldoc.Suggest(effect, effects))
	case seen[identity]:
		at.Errorf("another taint has the key %q and the effect %s; keep one", taint.Key, taint.Effect)
	}
	seen[identity] = true
}
