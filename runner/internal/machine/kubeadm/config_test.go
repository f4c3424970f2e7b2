package kubeadm

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/plan"
)

var docs = plan.Kubeadm{
	Init:    []byte(`{"bootstrapTokens":[{"ttl":"0s"}],"localAPIEndpoint":{"bindPort":8443},"skipPhases":["addon/kube-proxy"]}`),
	Cluster: []byte(`{"etcd":{"local":{"dataDir":"/data/etcd","extraArgs":[{"name":"quota","value":"9007199254740993"}]}},"big":9007199254740993}`),
	Kubelet: []byte(`{"maxPods":0}`),
	Join:    []byte(`{"nodeRegistration":{"taints":[],"kubeletExtraArgs":[{"name":"v","value":"2"}]},"discovery":null}`),
}

func TestMachineIsAddedAndNothingElseChanges(t *testing.T) {
	// A name that YAML would take for a number.
	founding := docs
	founding.Cluster = WithFounding(docs.Cluster, journal.Record{Token: "T", Members: []journal.Member{{Name: "a", Address: "2001:db8::1"}, {Name: "b", Address: "2001:db8::2"}}})
	first, err := InitConfig(founding, Node{Name: "1e3", Address: "2001:db8::1"}, "abcdef.0123456789abcdef")
	want := `---
{"bootstrapTokens":[{"token":"abcdef.0123456789abcdef","ttl":"0s"}],"localAPIEndpoint":{"advertiseAddress":"2001:db8::1","bindPort":8443},` +
		`"nodeRegistration":{"kubeletExtraArgs":[{"name":"hostname-override","value":"1e3"}],"name":"1e3"},"skipPhases":["addon/kube-proxy"]}
---
{"big":9007199254740993,"etcd":{"local":{"dataDir":"/data/etcd","extraArgs":[{"name":"quota","value":"9007199254740993"},` +
		`{"name":"initial-cluster","value":"a=https://[2001:db8::1]:2380,b=https://[2001:db8::2]:2380"},{"name":"initial-cluster-token","value":"T"}]}}}
---
{"maxPods":0}
`
	if err != nil || string(first) != want {
		t.Errorf("got %v and\n%s", err, first)
	}

	join, err := JoinConfig(docs, Node{Name: "w"})
	want = `---
{"discovery":{"file":{"kubeConfigPath":"/run/joinery/discovery.conf"}},` +
		`"nodeRegistration":{"kubeletExtraArgs":[{"name":"v","value":"2"},{"name":"hostname-override","value":"w"}],"name":"w","taints":[]}}
`
	if err != nil || string(join) != want {
		t.Errorf("got %v and\n%s", err, join)
	}

	if _, err := JoinConfig(plan.Kubeadm{Join: []byte(`{"nodeRegistration":[]}`)}, Node{}); err == nil {
		t.Error("a document of the wrong shape was accepted")
	}
}

func TestUsersKubeletArgumentsWin(t *testing.T) {
	node := Node{Name: "w", IPs: []string{"10.0.0.5", "fd00::5"}, ProviderID: "aws:///a/i-1"}
	join, err := JoinConfig(plan.Kubeadm{Join: []byte(`{"nodeRegistration":{"kubeletExtraArgs":[{"name":"provider_id","value":"mine"}]}}`)}, node)
	want := `[{"name":"provider_id","value":"mine"},{"name":"hostname-override","value":"w"},{"name":"node-ip","value":"10.0.0.5,fd00::5"}]`
	if err != nil || !strings.Contains(string(join), want) {
		t.Errorf("got %v and\n%s", err, join)
	}
}

func TestSettingsComeFromThePlan(t *testing.T) {
	settings, err := ReadSettings(docs, true)
	if err != nil || settings.APIPort != "8443" || settings.EtcdDirCheck()[0] != "DirAvailable--data-etcd" {
		t.Fatalf("got %+v, %v", settings, err)
	}
	flag := Kubeadm{Settings: settings}.skipAllBut("init", []string{"preflight", "addon"})
	if !strings.HasPrefix(flag, "--skip-phases=certs,") || !strings.HasSuffix(flag, ",kubelet-finalize,show-join-command,addon/kube-proxy") {
		t.Errorf("the flag is %s", flag)
	}
}
