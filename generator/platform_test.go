package generator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/spec/platform"
	"github.com/joinery/joinery/runner/plan"
)

const (
	fetched = "runner: {delivery: fetch, urls: ['https://example.com/joinery-runner-linux-{arch}']}\n"
	onePool = "workers: [{name: a}]\n"
)

func TestEveryPlatformGetsTheFormItTakes(t *testing.T) {
	for _, name := range platform.Names() {
		target, _ := platform.Lookup(name)
		for _, u := range generate(t, head+fetched+onePool+"platform: "+name) {
			if compressed := bytes.HasPrefix(u.Data, []byte{0x1f, 0x8b}); compressed != target.Gzip || !target.Fits(len(u.Text)) {
				t.Errorf("%s, %s: compressed is %t, and the text has %d bytes", name, u.Name, compressed, len(u.Text))
			}
			if summary, err := generator.Inspect(u.Text); err != nil || summary.Plan.Platform != name || summary.Delivery != "fetch" {
				t.Errorf("%s, %s: the text form reads as %+v (%v)", name, u.Name, summary, err)
			}
		}
	}
}

func TestAWSLeavesHalfOfItsLimitToTheUser(t *testing.T) {
	for _, u := range generate(t, head+fetched+`platform: aws
network: {podCIDRs: [10.244.0.0/16], serviceCIDRs: [10.96.0.0/12]}
workers: [{name: general, labels: {example.com/tier: general}, taints: ["dedicated=batch:NoSchedule"]}]
cloudConfig: {runcmd: [echo hello >/etc/motd]}`) {
		budget := 8000
		if u.Role == plan.Worker {
			budget = 4000
		}
		if len(u.Data) > budget || len(u.Text) > 16384 {
			t.Errorf("%s has %d bytes against %d, and %d as text", u.Name, len(u.Data), budget, len(u.Text))
		}
	}
}

func TestIdentity(t *testing.T) {
	const ec2 = `"name":"{privateDNSName}","providerID":"aws:///{zone}/{instanceID}"`
	for _, c := range []struct{ source, controlPlane, worker string }{
		{source: onePool},
		{source: onePool + "platform: aws", controlPlane: ec2 + `,"families":["IPv4"]`},
		{source: onePool + "platform: outscale\ncloudProvider: none", controlPlane: ec2},
		{source: onePool + "platform: azure", controlPlane: `"name":"{azureName}","families":["IPv4"]`},
		{source: onePool + "platform: hetzner\ncloudProvider: external", controlPlane: `"families":["IPv4"]`},
		{source: onePool + "network: {serviceCIDRs: ['fd00::/112']}", controlPlane: `"families":["IPv6"]`},
		{source: onePool + "network: {serviceCIDRs: ['fd00::/112', 10.96.0.0/12]}", controlPlane: `"families":["IPv6","IPv4"]`},
		{
			source: `platform: aws
cloudProvider: none
node: {name: "n-{instanceID}", addressRanges: [192.0.2.0/24]}
controlPlane: {node: {interface: eth1}}
workers: [{name: a, node: {providerID: "", addressRanges: []}}]`,
			controlPlane: `"name":"n-{instanceID}","providerID":"aws:///{zone}/{instanceID}","interface":"eth1","addressRanges":["192.0.2.0/24"],"families":["IPv4"]`,
			worker:       `"name":"n-{instanceID}"`,
		},
	} {
		for _, u := range generate(t, head+fetched+c.source) {
			want := c.controlPlane
			if u.Role == plan.Worker && c.worker != "" {
				want = c.worker
			}
			if got, err := json.Marshal(contents(t, u).Plan.Identity); err != nil || string(got) != "{"+want+"}" {
				t.Errorf("%s\n%s: got %s (%v), want {%s}", c.source, u.Name, got, err, want)
			}
		}
	}
}

func TestCloudProviderReachesTheKubeletAndTheControllerManagerAlone(t *testing.T) {
	const (
		flag   = `{"name":"cloud-provider","value":"external"}`
		theirs = `{"name":"v","value":"2"}`
	)
	overrides := fmt.Sprintf(`kubeadm:
  clusterConfiguration: {controllerManager: {extraArgs: [%[1]s]}}
  initConfiguration: {nodeRegistration: {kubeletExtraArgs: [%[1]s]}}
  joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [%[1]s, %[2]s]}}
`, theirs, flag)
	for _, source := range []string{"", overrides} {
		want := "[" + flag + "]"
		if source != "" {
			want = "[" + theirs + "," + flag + "]"
		}
		for _, u := range generate(t, head+fetched+onePool+"platform: aws\n"+source) {
			k := contents(t, u).Plan.Kubeadm
			places := map[string]json.RawMessage{`"kubeletExtraArgs":` + want: k.Join}
			if u.Role == plan.FirstControlPlane {
				places[`"controllerManager":{"extraArgs":`+want], places[`{"kubeletExtraArgs":`+want] = k.Cluster, k.Init
			}
			for text, document := range places {
				if !strings.Contains(string(document), text) {
					t.Errorf("%s lacks %s in %s", u.Name, text, document)
				}
			}
			if got := bytes.Count(u.Text, []byte("cloud-provider")); got != len(places) {
				t.Errorf("%s has the flag %d times, want %d", u.Name, got, len(places))
			}
		}
	}
	if u := generate(t, head+fetched+"platform: aws\ncloudProvider: none")[0]; bytes.Contains(u.Text, []byte("cloud-provider")) {
		t.Error("cloudProvider: none sets the flag")
	}
}

func TestOutscaleSectionComesOnlyWithTags(t *testing.T) {
	const section = `-----BEGIN OUTSCALE SECTION-----
filter_private_section=true
tags.osc.fcu.repulse_server=demo
tags.team=a b=$(c)
-----END OUTSCALE SECTION-----
`
	plain := generate(t, head+fetched+"platform: outscale")[0]
	tagged := generate(t, head+fetched+"platform: outscale\noutscale: {tags: {team: a b=$(c), osc.fcu.repulse_server: demo}}")[0]
	if !bytes.HasPrefix(plain.Data, []byte("Content-Type:")) || string(tagged.Data) != section+string(plain.Data) {
		t.Errorf("got %.200s\nand %.200s", plain.Data, tagged.Data)
	}
}
