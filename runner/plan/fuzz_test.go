package plan

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func released(f *testing.F, name string) []byte {
	f.Helper()
	data, err := os.ReadFile("../../generator/testdata/v1/" + name)
	if err != nil {
		f.Fatal(err)
	}
	return data
}

// FuzzParse checks that a plan which is taken can be written and read again unchanged.
func FuzzParse(f *testing.F) {
	f.Add(released(f, "plan.json"))
	f.Add([]byte(`{"version": 1, "cluster": "a", "role": "worker", "kubernetesVersion": "1.34.3", "endpoint": "deferred", "deadline": "1s",
		"kubeadm": {"cluster": {}, "join": {}}, "secrets": {"ca": {"cert": "c"}}, "secretsFrom": {"command": "a", "timeout": "1m"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse(data)
		if err != nil {
			return
		}
		if p.Role != Worker && p.ControlPlane == nil {
			t.Error("the runner would take a control plane's plan that has no settings for one")
		}
		written, err := json.Marshal(p)
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse(written)
		if err != nil {
			t.Fatal(err)
		}
		if rewritten, err := json.Marshal(again); err != nil || !bytes.Equal(rewritten, written) {
			t.Errorf("the plan changed (%v):\n%s\n%s", err, written, rewritten)
		}
	})
}

// FuzzWithKeys checks that no keys file gives a worker a key, or gets into an error.
func FuzzWithKeys(f *testing.F) {
	var keys Keys
	if err := json.Unmarshal(released(f, "control-plane.keys.json"), &keys); err != nil {
		f.Fatal(err)
	}
	f.Add(released(f, "control-plane.keys.json"))
	f.Add(released(f, "worker.keys.json"))
	f.Fuzz(func(t *testing.T, document []byte) {
		s, err := (&Plan{Cluster: keys.Cluster, Role: Worker}).WithKeys(document)
		if s != (Secrets{WorkerToken: s.WorkerToken}) || (err == nil) == (s.WorkerToken == "") {
			t.Errorf("a worker got more or less than a token (%v)", err)
		}
		if err != nil && (strings.Contains(err.Error(), keys.WorkerToken) || strings.Contains(err.Error(), "PRIVATE")) {
			t.Error("the error quotes a secret")
		}
	})
}
