//go:build linux

package userdata

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// PlainExitPath holds kubeadm's exit code once it has ended on a machine booted from [Plain].
const PlainExitPath = "/var/log/kubeadm.exit"

// Lines that a machine booted from [Plain] prints around kubeadm.
const (
	PlainBooted = "plain: booted"
	PlainBegan  = "plain: kubeadm begins"
	PlainEnded  = "plain: kubeadm ends"
)

// PlainTurnPath lets a joiner go on under [PlainOptions.TakeTurns], once it exists.
const PlainTurnPath = "/turn"

// awaitTurn starts no process while it waits, so that it takes no time from the other machines.
const awaitTurn = "bash -c 'exec 3<> <(:); until [ -e " + PlainTurnPath + " ]; do read -t 0.02 -u 3; done'; "

// PlainOptions vary [PlainWith].
type PlainOptions struct {
	TakeTurns bool
	// Retry has joiners behave as Cluster API's retry script did.
	Retry bool
	// ImageRepository, if set, is where kubeadm pulls from.
	ImageRepository string
	// Token is random if empty.
	Token string
}

//go:embed testdata/retry.sh
var retryScript string

type object = map[string]any

// Plain returns userdata that runs `kubeadm init` or `kubeadm join` once under
// runcmd, with token discovery and uploaded certificates. It sets no pool taints.
func Plain(spec Spec) (Set, error) { return PlainWith(spec, PlainOptions{}) }

// PlainWith is [Plain] with options.
func PlainWith(spec Spec, options PlainOptions) (Set, error) {
	random := strings.ToLower(rand.Text())
	token := cmp.Or(options.Token, random[:6]+"."+random[6:22])
	pull := "Never"
	if options.ImageRepository != "" {
		pull = "IfNotPresent"
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	certificateKey := fmt.Sprintf("%x", key)

	var errs []error
	run := func(verb string, docs ...object) []byte {
		data, err := runKubeadm(verb, docs, options)
		errs = append(errs, err)
		return data
	}
	join := func(fields object) []byte {
		doc := kubeadmDoc("JoinConfiguration", object{
			"nodeRegistration": object{"imagePullPolicy": pull},
			// The CA does not exist until init has run, so there is no hash to pin.
			"discovery": object{"bootstrapToken": object{"apiServerEndpoint": spec.Endpoint, "token": token, "unsafeSkipCAVerification": true}},
		})
		overlay(doc, fields)
		return run("join", doc)
	}

	set := Set{
		FirstControlPlane: run("init --upload-certs",
			kubeadmDoc("InitConfiguration", object{
				"bootstrapTokens":  []object{{"token": token}},
				"certificateKey":   certificateKey,
				"nodeRegistration": object{"imagePullPolicy": pull},
			}),
			kubeadmDoc("ClusterConfiguration", object{
				"kubernetesVersion":    "v" + spec.Kubernetes,
				"controlPlaneEndpoint": spec.Endpoint,
				"networking":           object{"podSubnet": "10.244.0.0/16"},
				"imageRepository":      options.ImageRepository,
				"dns":                  object{"disabled": true},
			}),
			object{"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration", "conntrack": object{"maxPerCore": 0}},
		),
		ControlPlane: join(object{"controlPlane": object{"certificateKey": certificateKey}}),
		Pools:        map[string][]byte{},
	}
	for _, pool := range spec.Pools {
		var labels []string
		for _, name := range slices.Sorted(maps.Keys(pool.Labels)) {
			labels = append(labels, name+"="+pool.Labels[name])
		}
		set.Pools[pool.Name] = join(object{"nodeRegistration": object{
			"kubeletExtraArgs": []object{{"name": "node-labels", "value": strings.Join(labels, ",")}},
		}})
	}
	return set, errors.Join(errs...)
}

func kubeadmDoc(kind string, fields object) object {
	fields["apiVersion"], fields["kind"] = "kubeadm.k8s.io/v1beta4", kind
	return fields
}

func runKubeadm(verb string, docs []object, options PlainOptions) ([]byte, error) {
	var config []string
	for _, doc := range docs {
		text, err := yaml.MarshalWithOptions(doc, yaml.JSON())
		if err != nil {
			return nil, err
		}
		config = append(config, string(text))
	}
	const path = "/etc/kubeadm.yaml"
	script := "echo " + PlainBooted + "; "
	files := []object{{"path": path, "permissions": "0600", "content": strings.Join(config, "---\n")}}
	command := "kubeadm " + verb + " --config " + path
	if verb == "join" && options.TakeTurns {
		script += awaitTurn
	}
	if verb == "join" && options.Retry {
		files, command = append(files, object{"path": "/etc/retry.sh", "content": retryScript}), "sh /etc/retry.sh "+path
	}
	script += fmt.Sprintf("echo %s; %s; echo $? >%s; echo %s", PlainBegan, command, PlainExitPath, PlainEnded)
	text, err := yaml.MarshalWithOptions(object{
		"write_files": files,
		"runcmd":      []string{script},
	}, yaml.JSON())
	return append([]byte("#cloud-config\n"), text...), err
}
