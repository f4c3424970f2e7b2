package kubeadmconfig

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/spec"
)

var typeMeta = regexp.MustCompile(`"(apiVersion|kind)":"[^"]*",?`)

// documents returns every role's documents, without apiVersion and kind.
func documents(t *testing.T, version, blocks string) map[string]string {
	t.Helper()
	s, problems := spec.Parse([]byte("apiVersion: joinery/v1\nkind: Cluster\nname: demo\nendpoint: lb:443\nkubernetesVersion: "+version+
		"\nworkers: [{name: plain}, {name: batch, labels: {tier: batch}, taints: ['a=b:NoSchedule']}]\n"+blocks), "", nil)
	if s == nil {
		t.Fatal(problems)
	}
	first, err1 := FirstControlPlane(s)
	other, err2 := ControlPlane(s)
	plain, err3 := Worker(s, s.Workers[0])
	batch, err4 := Worker(s, s.Workers[1])
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for name, document := range map[string]json.RawMessage{
		"cluster": first.Cluster, "init": first.Init, "kubelet": first.Kubelet, "proxy": first.KubeProxy, "first join": first.Join,
		"join": other.Join, "images": other.Cluster, "plain join": plain.Join, "batch join": batch.Join, "worker images": plain.Cluster,
	} {
		texts[name] = strings.ReplaceAll(typeMeta.ReplaceAllString(string(document), ""), ",}", "}")
	}
	return texts
}

func TestDocuments(t *testing.T) {
	const token = `"groups":["system:bootstrappers:kubeadm:default-node-token"],"ttl":"%","usages":["signing","authentication"]`
	tokens := func(ttl string) string { return `"bootstrapTokens":[{` + strings.Replace(token, "%", ttl, 1) + `}]` }
	for _, c := range []struct {
		name, blocks string
		want         map[string]string
	}{
		{"no zero value leaks in", "", map[string]string{
			"cluster":    `{"clusterName":"demo","controlPlaneEndpoint":"lb:443","encryptionAlgorithm":"ECDSA-P256","kubernetesVersion":"v1.34.3"}`,
			"init":       `{` + tokens("0s") + `}`,
			"kubelet":    `{"cgroupDriver":"systemd"}`,
			"proxy":      `{}`,
			"join":       `{"controlPlane":{}}`,
			"plain join": `{}`,
		}},
		{"written zeros survive", "kubelet: {readOnlyPort: 0, failSwapOn: false, resolvConf: '', evictionHard: {}, cgroupDriver: cgroupfs}\n" +
			"kubeProxy: {conntrack: {maxPerCore: 0, tcpCloseWaitTimeout: 0s}}\nkubeadm: {initConfiguration: {nodeRegistration: {taints: []}}}",
			map[string]string{
				"kubelet": `{"cgroupDriver":"cgroupfs","evictionHard":{},"failSwapOn":false,"readOnlyPort":0,"resolvConf":""}`,
				"proxy":   `{"conntrack":{"maxPerCore":0,"tcpCloseWaitTimeout":"0s"}}`,
				"init":    `{` + tokens("0s") + `,"nodeRegistration":{"taints":[]}}`,
			}},
		{"a skipped add-on needs no image", "kubeadm: {initConfiguration: {skipPhases: [addon/kube-proxy]}}", map[string]string{
			"images": `{"kubernetesVersion":"v1.34.3","proxy":{"disabled":true}}`,
		}},
		{"the token's lifetime is the user's", "kubeadm: {initConfiguration: {bootstrapTokens: [{ttl: 48h}]}}", map[string]string{
			"init": `{` + tokens("48h0m0s") + `}`,
		}},
		{"control planes share a port", "kubeadm: {joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 8443}}}}", map[string]string{
			"init":       `{` + tokens("0s") + `,"localAPIEndpoint":{"bindPort":8443}}`,
			"join":       `{"controlPlane":{"localAPIEndpoint":{"bindPort":8443}}}`,
			"first join": `{"controlPlane":{"localAPIEndpoint":{"bindPort":8443}}}`,
			"plain join": `{}`,
		}},
		{"pools add labels and own their taints", "kubeadm: {joinConfiguration: {nodeRegistration: {taints: [{key: cp, effect: NoExecute}], " +
			"kubeletExtraArgs: [{name: node-labels, value: 'site=north,tier=any'}, {name: a, value: ''}]}}}", map[string]string{
			"join": `{"controlPlane":{},"nodeRegistration":{"kubeletExtraArgs":[{"name":"node-labels","value":"site=north,tier=any"},{"name":"a","value":""}],` +
				`"taints":[{"effect":"NoExecute","key":"cp"}]}}`,
			"plain join": `{"nodeRegistration":{"kubeletExtraArgs":[{"name":"a","value":""},{"name":"node-labels","value":"site=north,tier=any"}]}}`,
			"batch join": `{"nodeRegistration":{"kubeletExtraArgs":[{"name":"a","value":""},{"name":"node-labels","value":"site=north,tier=batch"}],` +
				`"taints":[{"effect":"NoSchedule","key":"a","value":"b"}]}}`,
		}},
		{"a role's arguments win, and its labels add up", "controlPlane: {schedulable: true, kubeletArgs: [{name: v, value: 2}, {name: node-labels, value: b=2}]}\n" +
			"kubeadm: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: v, value: 1}, {name: node-labels, value: a=1}]}}}", map[string]string{
			"init":       `{` + tokens("0s") + `,"nodeRegistration":{"kubeletExtraArgs":[{"name":"v","value":"2"},{"name":"node-labels","value":"b=2"}],"taints":[]}}`,
			"join":       `{"controlPlane":{},"nodeRegistration":{"kubeletExtraArgs":[{"name":"v","value":"2"},{"name":"node-labels","value":"a=1,b=2"}],"taints":[]}}`,
			"plain join": `{"nodeRegistration":{"kubeletExtraArgs":[{"name":"v","value":"1"},{"name":"node-labels","value":"a=1"}]}}`,
		}},
		{"a virtual IP is in the certificates", "controlPlane: {virtualIP: {address: 192.0.2.10}}\nkubeadm: {clusterConfiguration: {apiServer: {certSANs: [a]}}}", map[string]string{
			"cluster": `{"apiServer":{"certSANs":["a","192.0.2.10"]},"clusterName":"demo","controlPlaneEndpoint":"lb:443","encryptionAlgorithm":"ECDSA-P256","kubernetesVersion":"v1.34.3"}`,
		}},
		{"only control planes learn of an external etcd", "kubeadm: {clusterConfiguration: {etcd: {external: {endpoints: ['https://e'], caFile: /ca}}}}", map[string]string{
			"images":        `{"etcd":{"external":{"caFile":"/ca","endpoints":["https://e"]}},"kubernetesVersion":"v1.34.3"}`,
			"worker images": `{"kubernetesVersion":"v1.34.3"}`,
		}},
		{"joiners learn only about images", "kubeadm: {clusterConfiguration: {imageRepository: r, proxy: {disabled: true}, " +
			"apiServer: {certSANs: [a]}, etcd: {local: {imageTag: t, extraArgs: [{name: a, value: b}]}}}}", map[string]string{
			"images":        `{"etcd":{"local":{"imageTag":"t"}},"imageRepository":"r","kubernetesVersion":"v1.34.3","proxy":{"disabled":true}}`,
			"worker images": `{"imageRepository":"r","kubernetesVersion":"v1.34.3","proxy":{"disabled":true}}`,
		}},
	} {
		got := documents(t, "1.34.3", c.blocks)
		for name, want := range c.want {
			if got[name] != want {
				t.Errorf("%s: %s:\n got %s\nwant %s", c.name, name, got[name], want)
			}
		}
	}
}

func TestLocalModeIsTurnedOnOnlyWhereItIsOff(t *testing.T) {
	for version, want := range map[string]string{
		"1.31.0":  `"featureGates":{"ControlPlaneKubeletLocalMode":true,"WaitForAllControlPlaneComponents":false}`,
		"1.32.11": `"featureGates":{"ControlPlaneKubeletLocalMode":true,"WaitForAllControlPlaneComponents":false}`,
		"1.33.0":  `"featureGates":{"WaitForAllControlPlaneComponents":false}`,
	} {
		got := documents(t, version, "kubeadm: {clusterConfiguration: {featureGates: {WaitForAllControlPlaneComponents: false}}}")["cluster"]
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}
