package spec

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// complete adds whichever of the required keys a snippet lacks, below it.
func complete(snippet string) []byte {
	for _, line := range []string{"apiVersion: joinery/v1", "kind: Cluster", "name: demo", "kubernetesVersion: 1.34.3", "endpoint: 192.0.2.10"} {
		key, _, _ := strings.Cut(line, " ")
		if !strings.Contains("\n"+snippet, "\n"+key) {
			snippet += "\n" + line
		}
	}
	return []byte(snippet)
}

// TestProblems runs the snippets in problems.txtar. A line that ends in "#! text"
// must draw an error that contains text, "#? text" a warning, and any other line nothing.
func TestProblems(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/problems.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			s, problems := Parse(complete(string(file.Data)), "", nil)
			found := map[int]string{}
			for _, p := range problems {
				found[p.Line] += map[bool]string{false: "#! ", true: "#? "}[p.Warning] + p.Message
			}
			for i, line := range strings.Split(string(complete(string(file.Data))), "\n") {
				got, mark := found[i+1], max(strings.Index(line, "#! "), strings.Index(line, "#? "))
				if mark < 0 && got != "" || mark >= 0 && (!strings.HasPrefix(got, line[mark:mark+3]) || !strings.Contains(got, line[mark+3:])) {
					t.Errorf("line %d: %s\ngot: %s", i+1, line, got)
				}
			}
			if wantValid := !strings.Contains(string(file.Data), "#! "); (s != nil) != wantValid {
				t.Errorf("valid is %t, want %t", s != nil, wantValid)
			}
		})
	}
}

func TestMissingFieldsAreEachReported(t *testing.T) {
	_, problems := Parse([]byte("Name: demo\n"), "", nil)
	var paths []string
	for _, p := range problems {
		paths = append(paths, p.Path)
	}
	// name is not among them: its misspelling is.
	if got, want := strings.Join(paths, " "), "Name apiVersion kind kubernetesVersion endpoint"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDefaults(t *testing.T) {
	s, problems := Parse(complete("architecture: arm64\nkubernetesVersion: v1.34.3\nworkers: [{name: a, taints: ['b=:NoExecute']}, {name: b, count: 0}]\nhooks: {onFailure: [{run: x}]}"), "", nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	var pools []string
	for _, pool := range s.Workers {
		pools = append(pools, fmt.Sprintf("%s:%d:%s:%s", pool.Name, pool.Count, pool.Architecture, pool.Taints))
	}
	got := fmt.Sprintln(s.KubernetesVersion, s.Platform, s.ControlPlane.Count, pools, s.Runner.Delivery, s.Host.Install,
		time.Duration(s.Founding.Window), time.Duration(s.Timeouts.Deadline), time.Duration(s.Hooks.OnFailure[0].Timeout))
	if want := "1.34.3 nocloud 1 [a:1:arm64:[b:NoExecute] b:0:arm64:[]] auto auto 24h0m0s 20m0s 1m0s\n"; got != want {
		t.Errorf("\n got %swant %s", got, want)
	}
}

func TestEndpoint(t *testing.T) {
	for text, want := range map[string]string{
		"API.example.com.":  "api.example.com:6443",
		"lb:443":            "lb:443",
		"fd00:0::1":         "[fd00::1]:6443",
		"[fd00::1]":         "[fd00::1]:6443",
		"[fd00::1]:8443":    "[fd00::1]:8443",
		"lb:6443/":          `expected host[:port]; remove "/"`,
		"lb:0":              "expected a port",
		"lb:65536":          "expected a port",
		":6443":             "the host is missing",
		"192.0.2.300":       `"192.0.2.300" is not an IP address`,
		"0.0.0.0":           "other machines cannot connect",
		"$(reboot).example": `"$(reboot).example" is neither`,
	} {
		s, problems := Parse(complete(""), text, nil)
		if s == nil && !strings.HasPrefix(problems[0].Message, want) || s != nil && s.Endpoint != want {
			t.Errorf("%s: got %v, want %s", text, problems, want)
		}
	}
	s, _ := Parse(complete("kubeadm: {initConfiguration: {localAPIEndpoint: {bindPort: 8443}}}"), "", nil)
	if s.Endpoint != "192.0.2.10:8443" {
		t.Errorf("an endpoint without a port is %s, want the bindPort", s.Endpoint)
	}
}

func FuzzParse(f *testing.F) {
	example, err := os.ReadFile("../../examples/customised.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	f.Add(complete("cloudConfig: &a\n  ? b\n  : !!binary aGk=\n  <<: {c: [~, 1.5]}\nworkers:\n- \n- *a"))
	f.Fuzz(func(t *testing.T, source []byte) {
		s, problems := Parse(source, "", nil)
		hasError := false
		for _, p := range problems {
			hasError = hasError || !p.Warning
		}
		if hasError != (s == nil) {
			t.Errorf("spec is %v, with problems %v", s, problems)
		}
	})
}
