package machine

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/machine/system/systemtest"
)

func TestCloneNeedsTwoSigns(t *testing.T) {
	machine := func(words string) fingerprint {
		w := strings.Split(words, " ")
		return fingerprint{Hostname: w[0], Address: w[1], InstanceID: w[2], ProductUUID: w[3]}
	}
	for _, c := range []struct {
		what, old, now string
		clone          bool
	}{
		{"a new instance ID", "w1 a i u", "w1 a j u", false},
		{"new hardware under the same name and address", "w1 a i u", "w1 a j v", false},
		{"a new name and address from DHCP", "w1 a i u", "w2 b i u", false},
		{"a new address, which the hypervisor makes a new instance ID of", "w1 a i u", "w1 b j u", false},
		{"a new name, with nothing else known", "w1 a  ", "w2 a  ", false},
		{"cloud-init turned off, and a new name", "w1 a i ", "w2 a  ", false},
		{"a cloud's clone", "w1 a i u", "w2 b j v", true},
		{"a clone that keeps its name", "w1 a i u", "w1 b j v", true},
		{"a clone that keeps its seed", "w1 a i u", "w1 b i v", true},
		{"a clone with no firmware to ask", "w1 a i ", "w2 a j ", true},
		{"a container on the same host", "w1 a i u", "w2 b j u", true},
		{"a bare copy", "w1 a  ", "w2 b  ", true},
	} {
		if got := machine(c.now).isCloneOf(machine(c.old)); got != c.clone {
			t.Errorf("%s: clone is %t", c.what, got)
		}
	}
}

func TestChangesOverTheYearsMakeNoClone(t *testing.T) {
	const version1 = `{"version":1,"hostname":"w1","address":"127.0.0.1","instanceID":"i-1","productUUID":"u-1"}`
	fake := systemtest.New(t, map[string]string{nodefile.Fingerprint: version1, "/proc/sys/kernel/hostname": "w1", "/sys/class/dmi/id/product_uuid": "u-2"})
	m := New(fake.System, redact.Redactor{})
	if err := m.Guard(); err != nil {
		t.Fatal(err)
	}
	if got, want := m.Read(nodefile.Fingerprint), strings.Replace(version1, "u-1", "u-2", 1)+"\n"; got != want {
		t.Errorf("it keeps %s", got)
	}
	fake.Put("/proc/sys/kernel/hostname", "renamed")
	if err := m.Guard(); err != nil {
		t.Error(err)
	}
}
