package cluster

import (
	"crypto/tls"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kubeapi"
	"github.com/joinery/joinery/internal/remote/rest"
)

const controlPlaneLabel = "node-role.kubernetes.io/control-plane"

func member(name string) etcd.Member {
	return etcd.Member{ID: "id-" + name, Name: name, PeerURLs: []string{etcd.PeerURL("ip-" + name)}}
}

// alive has every control plane answer, with one list of voters.
func (w *world) alive(names ...string) {
	var members []etcd.Member
	for _, name := range names {
		members = append(members, member(name))
	}
	w.probes = map[string]*probe{}
	for _, name := range names {
		w.probes[name] = &probe{etcd: etcd.View{ID: "id-" + name, Members: slices.Clone(members), Healthy: true}}
	}
}

func (w *world) addMember(m etcd.Member) {
	for _, p := range w.probes {
		p.etcd.Members = append(p.etcd.Members, m)
	}
}

func failing(err error) *probe { return &probe{apiErr: err, etcdErr: err} }

func TestControlPlanes(t *testing.T) {
	off := failing(tunnelError{errors.New("no answer")})
	for name, test := range map[string]struct {
		change func(*world)
		// cp3 is that machine's reason, and reasons are the report's.
		cp3, reasons, says string
	}{
		"all are alive":                       {func(*world) {}, "", "", "etcd: 3 of 3 voters healthy, 0 learners"},
		"one is off, and its Node is not":     {func(w *world) { w.probes["cp3"] = off }, controlPlaneUnreachable, "TooFewNodes VoterDown", "etcd: 2 of 3 voters"},
		"none can be looked at":               {func(w *world) { w.probes = map[string]*probe{"cp1": off, "cp2": off, "cp3": off} }, controlPlaneUnreachable, "TooFewNodes EtcdUnknown", "etcd: not known"},
		"a label is all that it has":          {func(w *world) { w.probes["cp3"] = failing(tunnelError{kubeapi.ErrNoPod}) }, etcdMemberDown, "TooFewNodes VoterDown", "has no pod"},
		"another machine answers":             {func(w *world) { w.probes["cp3"] = failing(&tls.CertificateVerificationError{}) }, etcdMemberDown, "TooFewNodes VoterDown", "no valid certificate"},
		"its API server is down":              {func(w *world) { w.probes["cp3"].apiErr = io.EOF }, apiServerDown, "TooFewNodes", "its API server does not answer"},
		"its API server is not ready":         {func(w *world) { w.probes["cp3"].apiErr = &rest.Refusal{Code: 500} }, apiServerDown, "TooFewNodes", "not ready (HTTP 500)"},
		"its member is cut off":               {func(w *world) { w.probes["cp3"].etcd = etcd.View{ID: "id-cp3"} }, etcdMemberUnhealthy, "TooFewNodes VoterDown", "has no quorum"},
		"it has founded a cluster of its own": {func(w *world) { w.probes["cp3"].etcd.Members = []etcd.Member{member("cp3")} }, etcdMembersDiffer, "TooFewNodes VoterDown", "2 of 3 voters"},
		"localhost is not ::1": {func(w *world) {
			w.nodes[3].Status.Addresses[0].Address, w.probes["cp3"] = "fd00::3", &probe{etcdErr: io.EOF}
		}, controlPlaneUnreachable, "TooFewNodes VoterDown", "`::1 localhost`"},
		"it is still a learner": {func(w *world) {
			w.alive("cp1", "cp2")
			w.addMember(etcd.Member{ID: "new", Name: "cp3", Learner: true})
			w.probes["cp3"] = &probe{etcd: etcd.View{ID: "new", Learner: true}}
		}, etcdLearner, "TooFewNodes", "2 of 2 voters healthy, 1 learner"},
		"a worker took its Node": {func(w *world) {
			w.AllowExtra, w.nodes[3].Annotations = true, said("cp3", "general", "done", anotherDisk)
			delete(w.probes, "cp3")
		}, roleMismatch, "TooFewNodes VoterWithoutControlPlane", "control-plane: 2 of 3"},
		"a voter is left over": {func(w *world) { w.AllowExtra = true; w.addMember(member("cp0")) }, "", "VoterWithoutControlPlane", "voter cp0 at ip-cp0 has no control plane"},
		"a learner is left over": {func(w *world) {
			w.addMember(etcd.Member{ID: "new", PeerURLs: []string{etcd.PeerURL("fd00::9")}, Learner: true})
		}, "", "", "warning: etcd has the learner at fd00::9"},
		"etcd is external": {func(w *world) {
			w.Kubeadm.Cluster.Etcd.External = &v1beta4.ExternalEtcd{}
			w.probes = map[string]*probe{"cp1": {}, "cp2": {}, "cp3": {apiErr: io.EOF}}
		}, apiServerDown, "TooFewNodes", "etcd: external, and not looked at"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.ControlPlane.Count = 3
			w.node("cp2", controlPlaneLabel)
			w.node("cp3", controlPlaneLabel).Annotations = said("cp3", "", "done", nil)
			w.alive("cp1", "cp2", "cp3")
			test.change(w)
			report, text := w.compare(t)
			cp3 := report.Machines[slices.IndexFunc(report.Machines, func(m Machine) bool { return m.Name == "cp3" })]
			if cp3.Reason != test.cp3 || strings.Join(report.Reasons, " ") != test.reasons || report.Matches != (test.reasons == "") || !strings.Contains(text, test.says) {
				t.Errorf("cp3 has the reason %q, and the report %q:\n%s", cp3.Reason, report.Reasons, text)
			}
		})
	}
}
