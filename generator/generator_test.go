package generator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/render/userdata"
)

// failer is what *testing.T, *testing.F and *rapid.T have in common.
type failer interface {
	Helper()
	Fatal(...any)
}

const head = "apiVersion: joinery/v1\nkind: Cluster\nname: demo\nkubernetesVersion: 1.34.3\nendpoint: api.example.com\n"

var standIns = generator.Runners{"amd64": []byte("amd64 runner"), "arm64": []byte("arm64 runner")}

func readFile(t failer, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// inputs parses a spec, and lends it the fixture's keys so that its output is fixed.
func inputs(t failer, source string) (*generator.Spec, *generator.Secrets) {
	t.Helper()
	spec, err := generator.ParseSpec("cluster.yaml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	keys := strings.Replace(readFile(t, "testdata/v1/fixture.secrets.yaml"), "cluster: fixture", "cluster: "+spec.Name(), 1)
	secrets, err := generator.ParseSecrets([]byte(keys))
	if err != nil {
		t.Fatal(err)
	}
	return spec, secrets
}

func generate(t failer, source string) []generator.Userdata {
	t.Helper()
	spec, secrets := inputs(t, source)
	all, err := generator.Generate(spec, secrets, standIns)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func contents(t failer, u generator.Userdata) *userdata.Contents {
	t.Helper()
	c, err := userdata.Read(u.Data)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// examples returns the text of every example spec by its name.
func examples(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../examples/*.yaml")
	sources := map[string]string{}
	for _, path := range paths {
		if !strings.HasSuffix(path, ".secrets.yaml") {
			sources[strings.TrimSuffix(filepath.Base(path), ".yaml")] = readFile(t, path)
		}
	}
	if sources["cluster"] == "" {
		t.Fatal("examples/cluster.yaml is missing")
	}
	return sources
}

func TestScalingLeavesExistingUserdataUnchanged(t *testing.T) {
	const pool = "workers:\n  - {name: general, count: %d, labels: {a: b, c: d, e: f}}\n"
	before := generate(t, head+fmt.Sprintf(pool, 2))
	rapid.Check(t, func(t *rapid.T) {
		source := head + fmt.Sprintf("controlPlane: {count: %d}\n"+pool, rapid.IntRange(1, 9).Draw(t, "control planes"), rapid.IntRange(0, 500).Draw(t, "workers"))
		for i := range rapid.IntRange(0, 3).Draw(t, "more pools") {
			source += fmt.Sprintf("  - {name: pool-%d, architecture: arm64, taints: ['a:NoSchedule']}\n", i)
		}
		for i, after := range generate(t, source)[:len(before)] {
			if !bytes.Equal(after.Data, before[i].Data) {
				t.Fatalf("%s changed", after.Name)
			}
		}
	})
}

func TestEachRoleHoldsOnlyItsOwnSecrets(t *testing.T) {
	token := regexp.MustCompile(`workerToken: (\S+)`).FindStringSubmatch(readFile(t, "testdata/v1/fixture.secrets.yaml"))[1]
	want := map[string]string{"first-control-plane": "4 keys, 1 token", "control-plane": "4 keys, 0 token", "worker-a": "0 keys, 1 token"}
	for _, u := range generate(t, head+"workers: [{name: a}]") {
		got := fmt.Sprintf("%d keys, %d token", bytes.Count(u.Data, []byte("PRIVATE KEY"))/2, bytes.Count(u.Data, []byte(token)))
		if got != want[u.Name] {
			t.Errorf("%s holds %s, want %s", u.Name, got, want[u.Name])
		}
	}
}

func TestAnyTextReachesThePlanUnchanged(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"$(id)", "`id`", "'", `"`, `\`, "%i", "{{ .X }}", "\nJOINERY_END\n", "\n--==JOINERY==--\n", "\r\n"})
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOf(rapid.OneOf(awkward, rapid.String())).Draw(t, "text"), "")
		text = strings.ReplaceAll(text, "\x00", "")
		quoted := fmt.Sprintf("%+q", text)
		first := generate(t, head+"hooks: {onFailure: [{run: "+quoted+"}]}\nkubelet: {resolvConf: "+quoted+"}\ncloudConfig: {runcmd: ["+quoted+"]}")[0]
		if bytes.ContainsFunc(first.Data, func(r rune) bool { return r > '~' || r == '\r' }) {
			t.Fatal("the userdata is not plain ASCII")
		}
		p := contents(t, first).Plan
		var kubelet struct{ ResolvConf string }
		if err := json.Unmarshal(p.Kubeadm.Kubelet, &kubelet); err != nil || kubelet.ResolvConf != text || p.OnFailure[0].Run != text {
			t.Fatalf("got %q and %q (%v)", p.OnFailure[0].Run, kubelet.ResolvConf, err)
		}
	})
}

func TestGenerateRefusesMismatchedInputs(t *testing.T) {
	spec, secrets := inputs(t, head+"workers: [{name: a, architecture: arm64}]")
	_, others := inputs(t, strings.Replace(head, "demo", "other", 1))
	if _, err := generator.Generate(spec, others, standIns); err == nil || !strings.Contains(err.Error(), `belong to the cluster "other"`) {
		t.Errorf("another cluster's secrets: got %v", err)
	}
	if _, err := generator.Generate(spec, secrets, generator.Runners{"amd64": standIns["amd64"]}); err == nil || !strings.Contains(err.Error(), "runner for arm64") {
		t.Errorf("a missing runner: got %v", err)
	}
}

func TestControlPlanesThatFoundTogetherShareTheirUserdata(t *testing.T) {
	spec, secrets := inputs(t, head+"founding: {mode: together}\ncontrolPlane: {count: 3, addresses: [192.0.2.1, 192.0.2.2, 192.0.2.3]}\n")
	all, err := generator.Generate(spec, secrets, standIns)
	if err != nil {
		t.Fatal(err)
	}
	first, others := all[0], all[1]
	if first.Name != "first-control-plane" || first.Count+others.Count != 3 || !bytes.Equal(first.Data, others.Data) {
		t.Errorf("%s and %s differ", first.Name, others.Name)
	}
	if summary, err := generator.Inspect(others.Data); err != nil || summary.Plan.Together == nil || summary.Plan.FoundUntil.IsZero() {
		t.Errorf("it cannot found: %+v, %v", summary, err)
	}
}
