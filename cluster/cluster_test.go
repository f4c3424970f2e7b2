package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/generator"
)

func errorOf[T any](_ T, err error) error { return err }

// None of these gets as far as a request.
func TestBadInput(t *testing.T) {
	parse := func(name, endpoint string) *generator.Spec {
		spec, err := generator.ParseSpec("spec", []byte("{apiVersion: joinery/v1, kind: Cluster, kubernetesVersion: 1.34.3, name: "+name+", endpoint: "+endpoint+"}"))
		if err != nil {
			t.Fatal(err)
		}
		return spec
	}
	spec := parse("demo", "api.invalid")
	secrets, err := generator.NewSecrets(spec, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	c, err := Open(spec, secrets)
	if err != nil {
		t.Fatal(err)
	}
	c.api = nil
	save := func(*generator.Secrets) error { return nil }
	for want, err := range map[string]error{
		"needs both":                 errorOf(Open(spec, nil)),
		`belong to the cluster`:      errorOf(Open(parse("other", "api.invalid"), secrets)),
		"generator.WithEndpoint":     errorOf(Open(parse("demo", "deferred"), secrets)),
		"zero for 24 hours":          errorOf(c.Kubeconfig(KubeconfigOptions{Lifetime: -1})),
		"set RotateOptions.Save":     errorOf(c.RotateToken(t.Context(), RotateOptions{})),
		"a token that never":         errorOf(c.RotateToken(t.Context(), RotateOptions{Save: save, Lifetime: new(-time.Hour)})),
		"IDs[0] is not a token's ID": errorOf(c.RevokeTokens(t.Context(), RevokeOptions{IDs: []string{c.keys.WorkerToken}})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), c.keys.WorkerToken) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
