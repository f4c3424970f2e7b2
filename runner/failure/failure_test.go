package failure

import (
	"strings"
	"testing"
)

const (
	kubeadm    = "Jan 02 03:04:05 cp-1 cloud-init[900]: "
	kubelet    = "Jan 02 03:04:05 cp-1 kubelet[700]: "
	kubeletErr = kubelet + "E0102 03:04:05.000000     700 run.go:72] "
	kubeletSay = kubelet + "I0102 03:04:05.000000     700 server.go:12] "
	containerd = `Jan 02 03:04:05 cp-1 containerd[600]: time="2026-01-02T03:04:05Z" `

	started = kubeadm + "[preflight] Running pre-flight checks\n"
	trailer = "To see the stack trace of this error execute with --v=5 or higher\n"
	joined  = kubeadm + "This node has joined the cluster:\n"

	bootNoise = "Jan 02 03:04:05 cp-1 sshd[500]: error: kex_exchange_identification: read: Connection reset by peer\n" +
		containerd + `level=info msg="skip loading plugin" error="modprobe: FATAL: Module aufs not found"` + "\n" +
		kubeletErr + `"command failed" err="open /var/lib/kubelet/config.yaml: no such file or directory"` + "\n" +
		"Jan 02 03:04:05 cp-1 systemd[1]: kubelet.service: Failed with result 'exit-code'.\n"
	kubeletNoise = kubeletSay + `"Started kubelet"` + "\n" +
		kubeletErr + `"Unable to register node with API server" err="dial tcp 192.0.2.1:6443: connect: connection refused"` + "\n" +
		kubeletErr + `"Container runtime network not ready" networkReady="cni plugin not initialized"` + "\n"
	swapDeath = kubeletErr + `"command failed" err="failed to run Kubelet: running with swap on is not supported"` + "\n"
	pauseLost = containerd + `level=error msg="RunPodSandbox failed" error="failed to pull image \"registry.example.com/pause:3.10\": dial tcp 192.0.2.9:443: i/o timeout"` + "\n"

	controlPlaneTimeout = kubeadm + "This error is likely caused by:\n" +
		kubeadm + "\t- The kubelet is not running\n" +
		kubeadm + "\t- The kubelet is unhealthy due to a misconfiguration of the node in some way (required cgroups disabled)\n" +
		kubeadm + "error execution phase wait-control-plane: could not initialize a Kubernetes cluster\n" + kubeadm + trailer +
		kubeadm + "util.py[WARNING]: Failed running /var/lib/cloud/instance/scripts/runcmd [1]\n"
	leftovers = started + "[preflight] Some fatal errors occurred:\n\t[ERROR Port-10250]: Port 10250 is in use\n" +
		"error: error execution phase preflight: preflight checks failed\n" + trailer
	notInSync = `{"level":"warn","logger":"etcd-client","error":"etcdserver: can only promote a learner member which is in sync with leader"}` + "\n"
	frames    = "k8s.io/kubernetes/cmd/kubeadm/app/cmd/phases/workflow.(*Runner).Run\n\tcmd/kubeadm/app/cmd/phases/workflow/runner.go:232\n"
)

// An answer is the expected diagnosis, of whose cause and advice it has only parts.
type answer struct {
	Known         bool
	Phase         string
	Action        Action
	Cause, Advice string
}

// A story is a whole log.
type story struct {
	name, log string
	want      answer
}

var stories = []story{
	{"empty", "", answer{Action: Retry}},
	{"clean join", bootNoise + started + notInSync + kubeletNoise + joined + kubeletNoise, answer{Action: Retry}},
	{"a healthy kubelet's journal", bootNoise + kubeletNoise + kubeletSay + `"Successfully registered node" node="cp-1"`, answer{Action: Retry}},
	{"success after a failure", started + controlPlaneTimeout + started + joined, answer{Action: Retry}},
	{"warnings only", started + "\t[WARNING Swap]: swap is supported for cgroup v2 only\nW0102 03:04:05.000000 9 strict.go:55] error unmarshaling: unknown field \"x\"\n", answer{Action: Retry}},
	{"hints and noise do not win", bootNoise + started + kubeletNoise + controlPlaneTimeout, answer{true, "wait-control-plane", Wait, "pods did not become healthy", ""}},
	{"a warning is only advice", started + "\t[WARNING Swap]: swap is on\n" + controlPlaneTimeout, answer{true, "wait-control-plane", Wait, "pods", "warned that swap is on"}},
	{"the kubelet explains a timeout", bootNoise + started + swapDeath + controlPlaneTimeout, answer{true, "wait-control-plane", Repair, "swap is on", ""}},
	{"so does a journal appended to it", started + controlPlaneTimeout + swapDeath, answer{true, "wait-control-plane", Repair, "swap is on", ""}},
	{"a kubelet that recovered does not", swapDeath + started + kubeletNoise + controlPlaneTimeout, answer{true, "wait-control-plane", Wait, "pods", ""}},
	{"containerd explains a timeout", started + kubeletNoise + pauseLost + controlPlaneTimeout, answer{true, "wait-control-plane", Wait, "pull registry.example.com/pause:3.10", ""}},
	{"containerd explains a failed pull", started + pauseLost + "[ERROR ImagePull]: failed to pull image registry.example.com/pause:3.10\n", answer{true, "preflight", Wait, "registry cannot be reached", ""}},
	{"a pull that worked later does not", started + pauseLost + containerd + `level=info msg="Pulled image \"registry.example.com/pause:3.10\""` + "\n" + controlPlaneTimeout, answer{true, "wait-control-plane", Wait, "pods", ""}},
	{"the kubelet cannot explain discovery", swapDeath + started + "error execution phase preflight: couldn't validate the identity of the API Server: timed out waiting for the condition\n", answer{true, "preflight", Wait, "discovery", ""}},
	{"the kubelet cannot reach the endpoint", started + kubeletNoise + "error execution phase kubelet-start: error uploading crisocket: nodes \"cp-1\" not found\n", answer{true, "kubelet-start", Wait, "192.0.2.1:6443 is refused", ""}},
	{"the kubelet has another name", started + kubeletNoise + kubeletSay + `"Successfully registered node" node="cp-1.example.com"` + "\nerror execution phase mark-control-plane: nodes \"cp-1\" not found\n", answer{true, "mark-control-plane", Repair, "cp-1.example.com instead of cp-1", ""}},
	{"the retried error explains a timeout", started + "I0102 03:04:05.000000 9 token.go:250] [discovery] Retrying due to error: dial tcp: lookup api.example.com: no such host\nerror execution phase preflight: client rate limiter Wait returned an error\n", answer{true, "preflight", Wait, "api.example.com does not resolve", ""}},
	{"the name that was looked up", `failed to pull image: failed to resolve reference "registry.example.com/pause:3.10": dial tcp: lookup registry.example.com on 192.0.2.1:53: no such host`, answer{true, "", Wait, "name registry.example.com does not resolve", ""}},
	{"the name that wget looked up", "wget: unable to resolve host address 'example.com'", answer{true, "", Wait, "name example.com does not resolve", ""}},
	{"killed while retrying", started + notInSync + "signal: killed\n", answer{true, "", Wait, "not caught up", ""}},
	{"a rerun's leftovers", started + "error execution phase kubelet-start: etcdserver: leader changed\n" + trailer + leftovers + leftovers, answer{true, "kubelet-start", Retry, "electing", ""}},
	{"preflight leaves no leftovers", started + "error execution phase preflight: [preflight] Some fatal errors occurred:\n\t[ERROR Mem]: too little\n" + trailer + leftovers, answer{true, "preflight", Repair, "10250", ""}},
	{"the gravest check", "[ERROR Port-6443]: Port 6443 is in use\n[ERROR CRI]: container runtime is not running\n[ERROR NumCPU]: too few\n", answer{true, "preflight", Stop, "CPUs", ""}},
	{"inside out", started + "Unauthorized\nfailed to get config map\n" + frames + "unable to fetch the kubeadm-config ConfigMap\n" + frames + "error execution phase preflight\n" + frames, answer{true, "preflight", Repair, "rejects this machine's token", ""}},
	{"checks with a stack trace", started + "[preflight] Some fatal errors occurred:\n\t[ERROR Swap]: on\nerror execution phase preflight\n" + frames, answer{true, "preflight", Repair, "swap", ""}},
	{"reason after a blank line", "error execution phase preflight: \nOne or more conditions for hosting a new control plane instance is not satisfied.\n\n[failure loading key for service account: open /etc/kubernetes/pki/sa.key: no such file or directory]\n\nPlease ensure that:\n* The cluster has a stable controlPlaneEndpoint address.\n" + trailer, answer{true, "preflight", Repair, "sa.key", ""}},
	{"wrapped between words", "error execution phase etcd-join: etcdserver: can only promote a learner member\n  which is in sync with leader\n", answer{true, "etcd-join", Wait, "not caught up", ""}},
	{"an unknown verdict beats a known warning", started + notInSync + "error: error execution phase addon/coredns: something new\n" + trailer, answer{false, "addon/coredns", Retry, "something new", ""}},
	{"an unknown error outside a phase", notInSync + "something new\n" + trailer, answer{false, "", Retry, "something new", ""}},
	{"an unknown Go error", "something new", answer{false, "", Retry, "something new", ""}},
	{"a command's last line", "modprobe overlay: exit status 1\nsomething new\n", answer{false, "", Retry, "something new", ""}},
	{"a command that said nothing", "kubeadm join: signal: killed\n[preflight] Running pre-flight checks\n", answer{false, "", Retry, "signal: killed", ""}},
	{"a survived error never stops", kubeletErr + `"Reload" err="unknown field \"x\""`, answer{true, "", Repair, "does not know: x", ""}},
	{"why apt calls a repository unsigned", "  Sub-process /usr/bin/sqv returned an error code (1), error message is: Error: Policy rejected packet type\nE: The repository 'https://pkgs.example.com InRelease' is not signed.\n", answer{true, "", Repair, "version 3 signature", ""}},
	{"the first of apt's errors", "E: The repository 'https://pkgs.example.com InRelease' is not signed.\nE: Unable to locate package kubeadm\nsh: 9: kubeadm: not found\n", answer{true, "", Repair, "signing key", ""}},
}

func TestStories(t *testing.T) { testStories(t, stories) }

func testStories(t *testing.T, stories []story) {
	t.Helper()
	for _, c := range stories {
		t.Run(c.name, func(t *testing.T) {
			got, want := Classify(c.log), c.want
			if got.Known != want.Known || got.Phase != want.Phase || got.Action != want.Action || (got.Cause == "") != (want.Cause == "") ||
				!strings.Contains(got.Cause, want.Cause) || !strings.Contains(got.Advice, want.Advice) {
				t.Errorf("\n got %+v\nwant %+v", got, want)
			}
		})
	}
}

func BenchmarkJournal(b *testing.B) {
	log := started + strings.Repeat(bootNoise+kubeletNoise, 50<<20/len(bootNoise+kubeletNoise)) + swapDeath + controlPlaneTimeout
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if d := Classify(log); d.Action != Repair {
			b.Fatalf("got %+v", d)
		}
	}
}

func BenchmarkOneError(b *testing.B) {
	for b.Loop() {
		if d := Classify(`Get "https://192.0.2.1:6443/readyz": dial tcp 192.0.2.1:6443: connect: connection refused`); d.Action != Wait {
			b.Fatalf("got %+v", d)
		}
	}
}
