//go:build linux

package cli

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/internal/ssh/sshtest"
)

const bootIDPath = "/proc/sys/kernel/random/boot_id"

// drainedFleet is c1, w1 and w2 after apply, with an API server in which each has a Node, a pod and a claim on its name.
type drainedFleet struct {
	*fleet
	server *httptest.Server
	port   int
	ca     *pki.Authority
	// guarded makes a disruption budget refuse every eviction.
	guarded atomic.Bool

	mu    sync.Mutex
	nodes map[string]*kube.Node
	// gone has the pods that were evicted, and changes all that was written.
	gone    map[string]bool
	changes []string
}

func newDrainedFleet(t *testing.T) *drainedFleet {
	f := &drainedFleet{fleet: newFleet(t, "c1 w1 w2"), nodes: map[string]*kube.Node{}, gone: map[string]bool{}}
	f.server = httptest.NewUnstartedServer(f.handler())
	t.Cleanup(f.server.Close)
	f.port = f.server.Listener.Addr().(*net.TCPAddr).Port
	f.editSpec("192.0.2.10", f.server.Listener.Addr().String())
	f.expect("apply", 0)

	keys := f.plan("c1").Secrets.CA
	ca, err := tls.X509KeyPair([]byte(keys.Cert), []byte(keys.Key))
	f.must(err)
	f.ca, err = pki.Parse(keys)
	f.must(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter}
	cert, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, ca.Leaf.PublicKey, ca.PrivateKey)
	f.must(err)
	f.server.TLS = &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: ca.PrivateKey}},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: f.ca.Trust().RootCAs,
	}
	f.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.server.StartTLS()
	for name, host := range f.hosts {
		f.addNode(name, host.Read(bootIDPath))
		f.claims(name, name)
	}
	return f
}

func (f *drainedFleet) editSpec(old, with string) {
	f.write("spec/cluster.yaml", strings.Replace(f.read("spec/cluster.yaml"), old, with, 1))
}

func (f *drainedFleet) addNode(name, bootID string) *kube.Node {
	node := &kube.Node{Metadata: kube.Meta{Name: name, UID: "uid-" + name, Labels: map[string]string{}}}
	node.Status.NodeInfo.BootID = bootID
	node.Status.Addresses = []kube.NodeAddress{{Type: "InternalIP", Address: "198.51.100.1"}}
	node.Status.Conditions = []kube.Condition{{Type: "Ready", Status: "True"}}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes[name] = node
	return node
}

// claims makes a host say that it has a Node.
func (f *drainedFleet) claims(host, node string) {
	f.hosts[host].Write(journalPath, fmt.Sprintf(`{"version": 1, "id": "ID-%s", "name": %q, "address": "198.51.100.1", "clusterUID": "one", "passed": ["preflight"]}`, host, node))
}

func (f *drainedFleet) handler() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern, change string, serve func(r *http.Request, name string) (code int, reply any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			code, reply := serve(r, r.PathValue("name"))
			if change != "" && code == http.StatusOK {
				f.changes = append(f.changes, change+" "+r.PathValue("name"))
			}
			w.WriteHeader(code)
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	const leases = "/apis/coordination.k8s.io/v1/namespaces/joinery-system/leases/{name}"
	handle("GET /api/v1/namespaces/kube-system", "", func(*http.Request, string) (int, any) {
		return http.StatusOK, kube.Object{Metadata: kube.Meta{UID: "one"}}
	})
	handle("GET /api/v1/nodes/{name}", "", func(_ *http.Request, name string) (int, any) {
		if f.nodes[name] == nil {
			return http.StatusNotFound, nil
		}
		return http.StatusOK, f.nodes[name]
	})
	handle("PATCH /api/v1/nodes/{name}", "patch", func(r *http.Request, name string) (int, any) {
		var patch kube.Object
		_ = json.NewDecoder(r.Body).Decode(&patch)
		maps.Copy(f.nodes[name].Metadata.Labels, patch.Metadata.Labels)
		return http.StatusOK, nil
	})
	handle("DELETE /api/v1/nodes/{name}", "delete", func(_ *http.Request, name string) (int, any) {
		delete(f.nodes, name)
		return http.StatusOK, nil
	})
	handle("GET /api/v1/pods", "", func(r *http.Request, _ string) (int, any) {
		var list struct{ Items []kube.Pod }
		if name := strings.TrimLeft(strings.TrimPrefix(r.FormValue("fieldSelector"), "spec.nodeName"), "="); !f.gone[name] {
			list.Items = make([]kube.Pod, 1)
			list.Items[0].Metadata.Meta = kube.Meta{Namespace: "default", Name: name, UID: name}
		}
		return http.StatusOK, list
	})
	handle("POST /api/v1/namespaces/default/pods/{name}/eviction", "evict", func(_ *http.Request, name string) (int, any) {
		if f.guarded.Load() {
			return http.StatusTooManyRequests, nil
		}
		f.gone[name] = true
		return http.StatusOK, nil
	})
	handle("DELETE /api/v1/namespaces/default/pods/{name}", "kill", func(*http.Request, string) (int, any) { return http.StatusOK, nil })
	handle("GET "+leases, "", func(_ *http.Request, name string) (int, any) {
		lease := kube.Lease{Metadata: kube.Meta{Namespace: "joinery-system", Name: name}}
		lease.Spec.Holder = "ID-" + name
		return http.StatusOK, lease
	})
	handle("DELETE "+leases, "release", func(*http.Request, string) (int, any) { return http.StatusOK, nil })
	return mux
}

// expectChanges checks what has been written to the cluster, and forgets it.
func (f *drainedFleet) expectChanges(want string) {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if got := strings.Join(slices.Compact(f.changes), ", "); got != want {
		f.t.Errorf("the cluster was changed so: %q, want %q", got, want)
	}
	f.changes = nil
}

func TestResetDrainsAWorkerFromOutside(t *testing.T) {
	f := newDrainedFleet(t)
	worker := f.hosts["w1"]
	before := len(worker.Input())
	f.guarded.Store(true)
	f.expect("reset w1 --yes --timeout 1s --json", 1, `"kind":"waiting","reason":"DisruptionBudget"`, "gave up after 1s", "kubectl uncordon w1", "--force")
	f.expectChanges("patch w1")
	f.expectLeaves("")

	f.guarded.Store(false)
	f.expect("reset w1 --yes", 0, "evicted default/w1", "done it has left")
	f.expectChanges("patch w1, evict w1, delete w1, release w1, release progress-id-w1")
	f.expectLeaves("w1 --yes --drained")
	if sent := worker.Input()[before:]; !strings.Contains(sent, "--drained") || strings.Contains(sent, "client-key") || strings.Contains(sent, "PRIVATE KEY") {
		t.Errorf("the worker was sent\n%s", sent)
	}

	f.guarded.Store(true)
	f.expect("reset w2 --yes --timeout 1s --force", 0, "--force went on past drain")
	f.expectChanges("patch w2, delete w2, kill w2, release w2, release progress-id-w2")
	f.expect("reset w1 w2 --yes", 0, "it is in no cluster")
	f.expectChanges("")
}

func TestResetReachesTheClusterThroughTheWorker(t *testing.T) {
	f := newDrainedFleet(t)
	// An endpoint that leads nowhere from here.
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	f.must(closed.Close())
	f.editSpec(f.server.Listener.Addr().String(), closed.Addr().String())
	f.expect("reset w1 --yes --timeout 1s", 1, "from the host: its sshd does not forward connections; from here: connection refused", "AllowTcpForwarding", "--force")
	f.expectLeaves("")
	f.expect("reset w2 --yes --timeout 1s --force", 0, "--force went on past check", "kubectl get nodes")
	f.expectLeaves("w2 --yes --drained --force --timeout 1s")
	f.expectChanges("")

	f.hosts["w1"].Forward(closed.Addr().String(), &sshtest.Server{Port: f.port})
	f.expect("reset w1 --yes", 0)
	f.expectChanges("patch w1, evict w1, delete w1, release w1, release progress-id-w1")
}

func TestResetTakesNoWorkersWordForItsNode(t *testing.T) {
	f := newDrainedFleet(t)
	worker, bootID := f.hosts["w1"], f.hosts["w1"].Read(bootIDPath)
	proves := func(node string) {
		cert, key, err := f.ca.Mint("system:node:"+node, "system:nodes")
		f.must(err)
		worker.Write("/var/lib/kubelet/pki/kubelet-client-current.pem", string(cert)+string(key))
	}
	f.addNode("unlisted", bootID)
	f.addNode("w2", bootID)
	f.addNode("c9", bootID).Metadata.Labels["node-role.kubernetes.io/control-plane"] = ""
	for node, want := range map[string]string{
		"c9": "a control plane's", "w2": "the Node of w2", "=c1": "no Node's name", "unlisted": "neither the spec nor its kubelet's certificate",
	} {
		proves(strings.Replace(node, "unlisted", "w1", 1))
		f.claims("w1", node)
		f.expect("reset w1 --yes --json", 1, want, `"reason":"NodeUnproved"`)
	}
	f.expectChanges("")
	f.expectLeaves("")

	proves("unlisted")
	f.claims("w1", "unlisted")
	f.expect("reset w1 --yes", 0)
	f.expectChanges("patch unlisted, evict unlisted, delete unlisted, release progress-id-w1")

	// Nor does it help to seem halfway through a reset, or to be forced.
	worker.Write("/var/lib/joinery/node-pending", `{"version": 1, "id": "A", "name": "c9"}`)
	f.expect("reset w1 --yes --force", 0, "a control plane's")
	f.expectChanges("")
}

func TestResetSparesTheNodeOfATwinOrAnOriginal(t *testing.T) {
	f := newDrainedFleet(t)
	f.addNode("w1", "the twin's")
	f.expect("reset w1 --yes", 0, "the Node w1 is another machine's, and stays")
	f.expectChanges("release w1, release progress-id-w1")

	f.hosts["w2"].Write("/run/joinery/cloned", "")
	f.expect("reset w2 --yes", 0, "it has left")
	f.expectChanges("")
	f.expectLeaves("w1 --yes --drained; w2 --yes --drained")
}

func TestNextResetDeletesTheNodeOfACleanedWorker(t *testing.T) {
	f := newDrainedFleet(t)
	worker := f.hosts["w1"]
	// Only its certificate, which the cleaning removes, ties it to this Node.
	cert, key, err := f.ca.Mint("system:node:unlisted")
	f.must(err)
	worker.Write("/var/lib/kubelet/pki/kubelet-client-current.pem", string(cert)+string(key))
	f.addNode("unlisted", worker.Read(bootIDPath))
	f.claims("w1", "unlisted")
	worker.Write("slow-stop", "")
	t.Cleanup(func() { worker.Remove("slow-stop") })
	c := f.start("reset w1 --yes")
	c.await("w1: stop: removing pods")
	f.must(c.Process.Signal(os.Kill))
	c.expect(-1)
	worker.Remove("slow-stop")
	f.await("end to the leaving", c.out, func() bool { return worker.Read("/var/lib/joinery/left") != "" })
	f.expectChanges("patch unlisted, evict unlisted")

	worker.Write(bootIDPath, "after a reboot")
	f.expect("apply", 1, "it has begun to leave")
	f.expect("reset w1 --yes", 0, "has left cluster demo")
	f.expectChanges("delete unlisted, release progress-id-w1")
	f.expectLeaves("w1 --yes --drained")
	f.expect("apply", 0)
}

func TestResetWithTheReleasedRunner(t *testing.T) {
	f := newDrainedFleet(t)
	for _, host := range f.hosts {
		host.Write("released", "")
	}
	f.hosts["c1"].Write("no-quorum", "")
	f.expect("reset w1 --yes", 0, "done it has left")
	f.expectChanges("patch w1, evict w1, delete w1, release w1, release progress-id-w1")
	f.expect("reset --yes", 1, "etcd would lose its quorum bring the others back")
	f.expectLeaves("w1 --yes --force; w2 --yes --force; c1 --yes --destroy-cluster")
}
